#include "collector/cgroups/path.h"

#include <ctype.h>

#include "base/macros.h"
#include "collector/cgroups/stem.h"

#define LIBVIRT_ROOT_HASH_LENGTH 8

/* kubepods/[QOS/]podUID, or kubepods-[QOS-]podUID.slice with underscores for the hyphens. A static
 * pod has a hash of 32 digits for a UID. */
static bool parse_pod(const char *name, struct cgroup_path *p) {
    const char *in_slice = ends_with(name, ".slice") ? strstr(name, "-pod") : NULL;
    const char *uid = starts_with(in_slice ? in_slice + 1 : name, "pod");
    size_t length = uid ? strspn(uid, HEX "-_") : 0;
    if (length < 32 || length > UUID_LENGTH || strcmp(uid + length, in_slice ? ".slice" : "") != 0)
        return false;
    for (size_t i = 0; i < length; i++)
        p->pod_uid[i] = uid[i] == '_' ? '-' : uid[i];
    p->pod_uid[length] = '\0';
    return true;
}

static bool is_container_id(const char *id) {
    return id && strspn(id, HEX) == CONTAINER_ID_LENGTH &&
           (!id[CONTAINER_ID_LENGTH] || strcmp(id + CONTAINER_ID_LENGTH, ".scope") == 0);
}

static bool parse_container(const char *parent, const char *name, struct cgroup_path *p) {
    static const struct {
        const char *prefix;
        enum runtime runtime;
    } forms[] = {
        {"cri-containerd-", RUNTIME_CONTAINERD},
        {"crio-", RUNTIME_CRIO},
        {"docker-", RUNTIME_DOCKER},
        {"libpod-", RUNTIME_PODMAN},
        {"libpod-payload-", RUNTIME_PODMAN}, /* inside a service, with --cgroups=split */
        {"nerdctl-", RUNTIME_CONTAINERD},
        {"", RUNTIME_UNKNOWN},
    };
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        const char *id = starts_with(name, forms[i].prefix);
        if (!is_container_id(id))
            continue;
        p->runtime = strcmp(parent, "docker") == 0 ? RUNTIME_DOCKER : forms[i].runtime;
        memcpy(p->container_id, id, CONTAINER_ID_LENGTH);
        return true;
    }
    return false;
}

/* A runtime on the cgroupfs driver, under a kubelet on systemd's, takes SLICE:PREFIX:ID for the
 * name of a directory. */
static bool parse_pod_and_container(const char *name, struct cgroup_path *p) {
    char slice[NAME_MAX + 1], container[NAME_MAX + 1];
    const char *first = strchr(name, ':'), *last = strrchr(name, ':');
    if (first == last || !is_container_id(last + 1))
        return false;
    snprintf(slice, sizeof(slice), "%.*s", (int)(first - name), name);
    snprintf(container, sizeof(container), "%.*s-%s", (int)(last - first - 1), first + 1, last + 1);
    if (!parse_container("", container, p))
        return false;
    parse_pod(slice, p);
    return true;
}

/* libvirt's machines are DRIVER-N-NAME, or DRIVER-embed-HASH-N-NAME where a program has the driver
 * built in. N changes at each start. Any other text is returned whole. */
static const char *without_libvirt_prefix(const char *machine) {
    const char *rest = starts_with(machine, "qemu-") ?: starts_with(machine, "lxc-") ?: starts_with(machine, "ch-");
    if (!rest)
        return machine;
    const char *hash = starts_with(rest, "embed-");
    if (hash && strspn(hash, HEX) == LIBVIRT_ROOT_HASH_LENGTH)
        rest = starts_with(hash + LIBVIRT_ROOT_HASH_LENGTH, "-") ?: rest;
    size_t digits = strspn(rest, DIGITS);
    return digits && rest[digits] == '-' ? rest + digits + 1 : machine;
}

/* machined's machine-NAME.scope or, on a host without it, libvirt's NAME.libvirt-DRIVER. */
static bool parse_registered_machine(const char *name, char ret[WORKLOAD_SIZE]) {
    const char *dot = strrchr(name, '.'), *in_scope = starts_with(name, "machine-");
    char machine[NAME_MAX + 1];
    if (in_scope && ends_with(in_scope, ".scope"))
        unescape_unit(in_scope, (size_t)(dot - in_scope), machine);
    else if (dot && dot > name && starts_with(dot, ".libvirt-"))
        snprintf(machine, sizeof(machine), "%.*s", (int)(dot - name), name);
    else
        return false;
    snprintf(ret, WORKLOAD_SIZE, "%s", without_libvirt_prefix(machine));
    return true;
}

/* `machinectl start` runs a guest in an instance of a service. With --register=no, systemd-nspawn
 * makes machine.slice/NAME.scope. */
static bool parse_nspawn(const char *parent, const char *name, char ret[WORKLOAD_SIZE]) {
    const char *machine =
        starts_with(name, "systemd-nspawn@") ?: starts_with(name, "systemd-vmspawn@");
    if (!machine || !ends_with(machine, ".service")) {
        if (strcmp(parent, "machine.slice") != 0 || !ends_with(name, ".scope") ||
            starts_with(name, "run-"))
            return false;
        machine = name;
    }
    unescape_unit(machine, (size_t)(strrchr(machine, '.') - machine), ret);
    return true;
}

/* LXC 4 and later, and so LXD and Incus, make lxc.payload.NAME. Earlier releases make
 * lxc.payload/NAME or lxc/NAME, and Proxmox makes lxc/NUMBER. */
static bool parse_lxc(const char *parent, const char *name, char ret[WORKLOAD_SIZE]) {
    bool in_folder = strcmp(parent, "lxc") == 0 || strcmp(parent, "lxc.payload") == 0;
    const char *guest = starts_with(name, "lxc.payload.") ?: in_folder ? name : "";
    if (*guest)
        snprintf(ret, WORKLOAD_SIZE, "lxc/%s", guest);
    return *guest;
}

/* Whether `name` begins the tree of a guest that the service or scope `unit` runs. The units in
 * that tree are the guest's, and must not be taken for the host's. */
static bool is_guest_root(const char *unit, const char *name) {
    /* systemd-nspawn --keep-unit puts its guest in "payload". */
    return (ends_with(unit, ".service") || ends_with(unit, ".scope")) &&
           (strcmp(name, "payload") == 0 || strcmp(name, "system.slice") == 0);
}

/* slurmstepd.scope/job_N or its opaque id on v2; slurm/uid_N/job_N on v1. */
static bool is_slurm_job(const char *parent, const char *name) {
    bool numbered = consists_of(starts_with(name, "job_"), DIGITS);
    bool opaque =
        strlen(name) == 14 && consists_of(starts_with(name, "s"), DIGITS "ABCDEFGHJKMNPQRSTVWXYZ");
    return (strstr(parent, "slurmstepd.scope") && (numbered || opaque)) ||
           (consists_of(starts_with(parent, "uid_"), DIGITS) && numbered);
}

/* pbs_jobs.service/jobid/ID, where a site may rename the service; pbs_jobs.service/jobs/ID on v2;
 * pbspro.slice/pbspro-ID.slice in older releases. Every ID starts with the job's number. */
static bool find_pbs_id(const char *unit, const char *parent, const char *name,
                        char ret[NAME_MAX + 1]) {
    const char *in_slice = starts_with(name, "pbspro-");
    if (in_slice && ends_with(in_slice, ".slice"))
        unescape_unit(in_slice, strlen(in_slice) - strlen(".slice"), ret);
    else if ((strcmp(parent, "jobid") == 0 && ends_with(unit, ".service")) ||
             (strcmp(parent, "jobs") == 0 && starts_with(unit, "pbs")))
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
    const char *task = starts_with_uuid(name) ? starts_with(name + UUID_LENGTH, ".") : NULL;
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

static bool parse_job(const char *unit, const char *parent, const char *name,
                      char ret[WORKLOAD_SIZE]) {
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

/* A unit's own subgroups belong to it. A slice only holds units, so it passes nothing on. */
static void parse_unit(const char *name, struct cgroup_path *p) {
    static const char *const types[] = {".service", ".scope", ".slice",
                                        ".socket",  ".mount", ".swap"};
    if (ends_with(p->unit, ".slice"))
        *p->unit = *p->workload = '\0';
    for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
        if (!ends_with(name, types[i]))
            continue;
        /* systemd puts an underscore before a name that could clash with a kernel file. */
        snprintf(p->unit, sizeof(p->unit), "%s", name + (*name == '_'));
        memcpy(p->workload, p->unit, sizeof(p->unit));
        unit_strip_instance(p->workload);
    }
    if (!p->user && starts_with(name, "user-") && ends_with(name, ".slice"))
        p->user = strtoul(starts_with(name, "user-"), NULL, 10);
}

/* The process that a runtime leaves beside each container. */
static bool is_monitor(const char *name) {
    return starts_with(name, "crio-conmon-") || starts_with(name, "libpod-conmon-") ||
           starts_with(name, "lxc.monitor.") || strcmp(name, "lxc.monitor") == 0;
}

/* Adds what the cgroup `name`, in the cgroup `parent`, says to `p`, and returns its kind. */
static enum cgroup_kind parse_component(const char *parent, const char *name,
                                        struct cgroup_path *p) {
    if (p->kind != CGROUP_PLAIN && p->kind != CGROUP_POD)
        return CGROUP_PART;
    if (is_monitor(name) || is_guest_root(p->unit, name))
        return CGROUP_PART;
    parse_unit(name, p);
    if (parse_pod(name, p)) {
        *p->workload = '\0';
        return CGROUP_POD;
    }
    if (parse_container(parent, name, p) || parse_pod_and_container(name, p)) {
        *p->workload = '\0';
        return CGROUP_CONTAINER;
    }
    if (parse_registered_machine(name, p->workload) || parse_nspawn(parent, name, p->workload) ||
        parse_lxc(parent, name, p->workload))
        return CGROUP_MACHINE;
    return parse_job(p->unit, parent, name, p->workload) ? CGROUP_JOB : CGROUP_PLAIN;
}

void cgroup_path_parse(const char *path, struct cgroup_path *ret) {
    char parent[NAME_MAX + 1] = "", name[NAME_MAX + 1];
    *ret = (struct cgroup_path){0};
    snprintf(ret->text, sizeof(ret->text), "%s", path);
    while (*(path += strspn(path, "/"))) {
        size_t length = strcspn(path, "/");
        snprintf(name, sizeof(name), "%.*s", (int)MIN(length, NAME_MAX), path);
        ret->kind = parse_component(parent, name, ret);
        ret->depth++;
        memcpy(parent, name, strlen(name) + 1);
        path += length;
    }
}
