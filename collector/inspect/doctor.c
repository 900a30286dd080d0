#include "collector/inspect/doctor.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "collector/cgroups/cgroups.h"
#include "collector/inspect/prose.h"
#include "collector/plan/resolve.h"
#include "collector/sampler/replan.h"

void doctor_say(struct buffer *b, enum finding finding, const char *subject, const char *format,
                ...) {
    static const char *const marks[] = {"ok", "note", "warn", "FAIL"};
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    buffer_printf(b, "%-5s %-12s ", marks[finding], subject);
    prose_wrap(b, 19, text);
}

static void examine_core(const struct survey *survey, size_t index, struct buffer *b) {
    struct resolver resolver;
    _cleanup_(buffer_done) struct buffer cpus = {0};
    /* Only what an Arm PMU advertises can fail to be read, and that is not needed here. */
    (void)resolver_init(&resolver, survey->kernel, survey->host, survey->catalog, index);
    const struct host_core_type *type = resolver.type;
    const char *id = type->id[0] ? type->id : "unidentified";
    cpuset_format(&type->cpus, &cpus);
    if (resolver.known)
        doctor_say(b, FINDING_OK, "CPU", "%s (%s, %s), CPUs %s", resolver.microarch,
                   resolver.known->title, id, cpus.data ?: "offline");
    else
        doctor_say(
            b, FINDING_WARNING, "CPU",
            "%s (%s), CPUs %s: not in the catalog, so only cycles and instructions are known; "
            "count more as custom signals",
            resolver.microarch, id, cpus.data ?: "offline");

    struct resolution missing = {0};
    resolve_reject_no_pmu(&resolver, &missing);
    if (type->pmu)
        doctor_say(b, FINDING_OK, "PMU", "%s, with SMT %s", type->pmu->name,
                   survey->host->smt ? "on" : "off");
    else
        doctor_say(b, FINDING_WARNING, "PMU", "%s", missing.source.reason);
}

static void list_other_pmus(const struct host *host, struct buffer *b) {
    _cleanup_(buffer_done) struct buffer list = {0};
    for (size_t i = 0, n; i < host->n_pmus; i += n) {
        char family[sizeof(host->pmus[i].name)];
        host_pmu_family(host->pmus[i].name, family);
        for (n = 1; i + n < host->n_pmus && host_pmu_matches(&host->pmus[i + n], family);)
            n++;
        if (host->pmus[i].kind == PMU_CORE)
            continue;
        buffer_printf(&list, "%s%s", list.size ? ", " : "", family);
        if (n > 1)
            buffer_printf(&list, " (%zu)", n);
    }
    doctor_say(b, FINDING_NOTE, "other PMUs", "%s", list.data ?: "none");
}

static bool examine_permission(const struct survey *survey, struct buffer *b) {
    struct kernel *kernel = survey->kernel;
    int cpu = -1;
    for (size_t i = 0; cpu < 0 && i < survey->plan->n_core_types; i++)
        cpu = cpuset_next(&survey->plan->core_types[i].cpus, 0);
    if (cpu < 0) {
        doctor_say(b, FINDING_FAILURE, "permission",
                   "not tried: cpus.exclude leaves no online CPU");
        return false;
    }
    const struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof(attr),
                                         .config = PERF_COUNT_SW_PAGE_FAULTS,
                                         .disabled = true};
    int fd = kernel->ops->perf_open(kernel, &attr, cpu, -1, -1);
    if (fd >= 0) {
        kernel->ops->close(kernel, fd);
        doctor_say(b, FINDING_OK, "permission", "this process may count on whole CPUs");
        return true;
    }
    struct problem problem;
    if (fd == -EACCES || fd == -EPERM || fd == -ENOSYS)
        host_explain_denial(kernel, fd, &problem);
    else
        problem_set(&problem, fd, "cannot open a counter on CPU %d: %s", cpu, strerror(-fd));
    doctor_say(b, FINDING_FAILURE, "permission", "%s", problem.text);
    return false;
}

static size_t count_turns(const struct plan *plan) {
    size_t most = 1;
    for (size_t i = 0; i < plan->n_core_types; i++) {
        size_t turns = 0;
        for (size_t g = 0; g < plan->core_types[i].n_groups; g++)
            turns += plan->core_types[i].groups[g].rotates;
        most = MAX(most, turns);
    }
    return most;
}

static void examine_watchdog(const struct survey *survey, struct buffer *b) {
    if (!survey->host->nmi_watchdog) {
        doctor_say(b, FINDING_OK, "watchdog", "the NMI watchdog is off, and holds no counter");
        return;
    }
    struct host unwatched = *survey->host;
    unwatched.nmi_watchdog = false;
    _cleanup_(plan_freep) struct plan *plan = NULL;
    plan_build(survey->kernel, &unwatched, survey->catalog, survey->config, NULL, &plan, NULL);
    size_t turns = count_turns(survey->plan);
    if (plan && count_turns(plan) < turns)
        doctor_say(b, FINDING_NOTE, "watchdog",
                   "the NMI watchdog holds a counter, so each signal counts 1/%zu of the time in "
                   "place of 1/%zu; `sysctl kernel.nmi_watchdog=0` frees it, at the price of "
                   "detecting hard lockups",
                   turns, count_turns(plan));
    else
        doctor_say(b, FINDING_OK, "watchdog",
                   "the NMI watchdog holds a counter, which the plan leaves to it");
}

static bool examine_descriptors(const struct survey *survey, struct buffer *b) {
    struct problem problem;
    uint64_t spare;
    int r = replan_reserve_descriptors(survey->kernel, survey->plan, &spare, &problem);
    if (r < 0)
        doctor_say(b, FINDING_FAILURE, "descriptors", "%s", problem.text);
    else
        doctor_say(b, FINDING_OK, "descriptors", "enough, with %" PRIu64 " to spare", spare);
    return r >= 0;
}

static void examine_bpf(const struct survey *survey, bool cgroup_v1, struct buffer *b) {
    struct kernel *kernel = survey->kernel;
    const struct hook_params params = {survey->host->n_possible, 1, 2, 1, cgroup_v1};
    int r = kernel->ops->hook_load(kernel, &params);
    if (r >= 0) {
        kernel->ops->hook_unload(kernel);
        doctor_say(b, FINDING_OK, "BPF", "the scheduler hook loads");
        return;
    }
    doctor_say(
        b, FINDING_WARNING, "BPF", "the scheduler hook is refused (%s): %s. %s", strerror(-r),
        r == -EPERM
            ? "grant CAP_BPF and CAP_PERFMON, and allow the bpf system call"
            : "it needs a kernel with BPF and BTF that lets it load; --log.level=debug tells more",
        survey->config->cgroups.mode == CGROUP_MODE_AUTO
            ? "The kernel's cgroup events take its place, and cost more."
            : "With cgroups.mode: auto, the kernel's cgroup events would take its place.");
}

static void examine_cgroups(const struct survey *survey, struct buffer *b) {
    enum cgroup_mode mode = survey->config->cgroups.mode;
    if (mode == CGROUP_MODE_OFF) {
        doctor_say(b, FINDING_NOTE, "cgroups", "not counted, as cgroups.mode is off");
        return;
    }
    struct cgroup_hierarchy found = {0};
    struct problem problem;
    if (cgroup_hierarchy_find(survey->kernel, mode == CGROUP_MODE_PERF ? mode : CGROUP_MODE_BPF,
                              &found, &problem) < 0)
        doctor_say(b, FINDING_WARNING, "cgroups", "%s", problem.text);
    else
        doctor_say(b, found.partial ? FINDING_WARNING : FINDING_OK, "cgroups", "v%d at %s%s",
                   found.v1 ? 1 : 2, found.mount,
                   found.partial
                       ? ", but only this container's part of it; mount the host's cgroup "
                         "tree, or use its cgroup namespace"
                       : "");
    if (mode != CGROUP_MODE_PERF)
        examine_bpf(survey, found.v1, b);
}

bool doctor_examine(const struct survey *survey, struct buffer *b) {
    for (size_t i = 0; i < survey->host->n_core_types; i++)
        examine_core(survey, i, b);
    list_other_pmus(survey->host, b);
    bool may_count = examine_descriptors(survey, b);
    may_count &= examine_permission(survey, b);
    examine_watchdog(survey, b);
    examine_cgroups(survey, b);
    bool starts = doctor_try_signals(survey, may_count, b);
    buffer_printf(b, "\nThe daemon %s with this configuration and these privileges.\n",
                  starts ? "can run" : "cannot run");
    return starts;
}
