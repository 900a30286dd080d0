#include "collector/cgroups/jobs.h"

#include <ctype.h>
#include <stdio.h>

/* slurmstepd.scope/job_N or its opaque id on v2; slurm/uid_N/job_N on v1. */
static bool is_slurm_job(const char *parent, const char *name) {
    bool numbered = consists_of(after(name, "job_"), DIGITS);
    bool opaque =
        strlen(name) == 14 && consists_of(after(name, "s"), DIGITS "ABCDEFGHJKMNPQRSTVWXYZ");
    return (strstr(parent, "slurmstepd.scope") && (numbered || opaque)) ||
           (consists_of(after(parent, "uid_"), DIGITS) && numbered);
}

/* pbs_jobs.service/jobid/ID, where a site may rename the service; pbs_jobs.service/jobs/ID on v2;
 * pbspro.slice/pbspro-ID.slice in older releases. Every ID starts with the job's number. */
static bool find_pbs_id(const char *unit, const char *parent, const char *name,
                        char ret[NAME_MAX + 1]) {
    const char *in_slice = after(name, "pbspro-");
    if (in_slice && ends_with(in_slice, ".slice"))
        unescape_unit(in_slice, strlen(in_slice) - strlen(".slice"), ret);
    else if ((strcmp(parent, "jobid") == 0 && ends_with(unit, ".service")) ||
             (strcmp(parent, "jobs") == 0 && after(unit, "pbs")))
        snprintf(ret, NAME_MAX + 1, "%s", name);
    else
        return false;
    return isdigit((unsigned char)*ret);
}

/* htcondor/condor_FOLDER_SLOT, where FOLDER is the path of the execute folder. */
static const char *find_htcondor_slot(const char *parent, const char *name) {
    const char *slot = strcmp(parent, "htcondor") == 0 ? strstr(name, "_slot") : NULL;
    return slot ? slot + 1 : NULL;
}

/* ALLOCATION.TASK.scope on v2; nomad/[share/|reserve/]ALLOCATION.TASK on v1. The allocation is a
 * UUID, and a new one at each deploy. */
static bool parse_nomad_task(const char *parent, const char *name, char ret[WORKLOAD_SIZE]) {
    const char *task = starts_with_uuid(name) ? after(name + UUID_LENGTH, ".") : NULL;
    if (!task || !*task)
        return false;
    size_t length = strlen(task);
    if (ends_with(task, ".scope"))
        length -= strlen(".scope");
    else if (strcmp(parent, "nomad") != 0 && strcmp(parent, "share") != 0 &&
             strcmp(parent, "reserve") != 0)
        return false;
    snprintf(ret, WORKLOAD_SIZE, "%.*s", (int)length, task);
    return true;
}

bool job_parse(const char *unit, const char *parent, const char *name, char ret[WORKLOAD_SIZE]) {
    char id[NAME_MAX + 1];
    const char *slot = find_htcondor_slot(parent, name);
    if (is_slurm_job(parent, name))
        snprintf(ret, WORKLOAD_SIZE, "slurm/%s", name);
    else if (find_pbs_id(unit, parent, name, id))
        snprintf(ret, WORKLOAD_SIZE, "pbs/%s", id);
    else if (slot)
        snprintf(ret, WORKLOAD_SIZE, "htcondor/%s", slot);
    else
        return parse_nomad_task(parent, name, ret);
    return true;
}
