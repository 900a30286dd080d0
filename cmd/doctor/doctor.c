#include "cmd/doctor/doctor.h"

#include <inttypes.h>

#include "cmd/doctor/cpus.h"
#include "cmd/doctor/trial.h"
#include "collector/cgroups/hierarchy.h"
#include "collector/perf/plan/descriptors.h"

/* The most groups that any core type rotates through. */
static size_t count_slices(const struct plan *plan) {
    size_t most = 1;
    for (size_t i = 0; i < plan->n_core_types; i++) {
        size_t slices = 0;
        for (size_t g = 0; g < plan->core_types[i].n_groups; g++)
            slices += plan->core_types[i].groups[g].rotates;
        most = MAX(most, slices);
    }
    return most;
}

static void check_watchdog(const struct survey *survey, struct findings *f) {
    if (!survey->host->nmi_watchdog) {
        findings_add(f, SEVERITY_OK, "watchdog", "the NMI watchdog is off, and holds no counter");
        return;
    }
    struct host no_watchdog = *survey->host;
    no_watchdog.nmi_watchdog = false;
    _cleanup_(plan_freep) struct plan *plan = NULL;
    plan_build(survey->kernel, &no_watchdog, survey->catalog, survey->config, NULL, &plan, NULL);
    size_t slices = count_slices(survey->plan);
    if (plan && count_slices(plan) < slices)
        findings_add(f, SEVERITY_NOTE, "watchdog",
                     "the NMI watchdog holds a counter, so each signal counts 1/%zu of the time in "
                     "place of 1/%zu; `sysctl kernel.nmi_watchdog=0` frees it, at the price of "
                     "detecting hard lockups",
                     slices, count_slices(plan));
    else
        findings_add(f, SEVERITY_OK, "watchdog",
                     "the NMI watchdog holds a counter, which the plan leaves to it");
}

static void check_descriptors(const struct survey *survey, struct findings *f) {
    struct problem problem;
    uint64_t spare;
    if (plan_reserve_descriptors(survey->kernel, survey->plan, &spare, &problem) < 0)
        findings_add(f, SEVERITY_FAILURE, "descriptors", "%s", problem.text);
    else
        findings_add(f, SEVERITY_OK, "descriptors", "enough, with %" PRIu64 " to spare", spare);
}

/* Loads the smallest hook that there can be, and unloads it. */
static int try_hook(const struct survey *survey, enum hierarchy_kind hierarchy) {
    struct kernel *kernel = survey->kernel;
    const struct hook_params params = {survey->host->n_possible, 1, 2, 1, hierarchy};
    int r = kernel->ops->hook_load(kernel, &params);
    if (r >= 0)
        kernel->ops->hook_unload(kernel);
    return r;
}

static void check_trace(struct kernel *kernel, enum hierarchy_kind hierarchy, struct findings *f) {
    struct mkdir_trace *trace;
    struct problem problem;
    int r = kernel->ops->trace_mkdirs(kernel, hierarchy, &trace);
    if (r >= 0) {
        trace->free(trace);
        return;
    }
    host_explain_bpf_refusal(kernel, r, &problem);
    findings_add(
        f, SEVERITY_WARNING, "BPF",
        "new cgroups cannot be traced, so a service has no series while it restarts faster "
        "than it is sampled: %s",
        problem.text);
}

static void check_bpf(const struct survey *survey, enum hierarchy_kind hierarchy,
                      struct findings *f) {
    int r = try_hook(survey, hierarchy);
    if (r >= 0) {
        findings_add(f, SEVERITY_OK, "BPF", "the scheduler hook loads");
        check_trace(survey->kernel, hierarchy, f);
        return;
    }
    struct problem problem;
    host_explain_bpf_refusal(survey->kernel, r, &problem);
    findings_add(f, SEVERITY_WARNING, "BPF", "the scheduler hook is refused: %s. %s", problem.text,
                 survey->config->cgroups.mode == CGROUP_MODE_AUTO
                     ? "The kernel's cgroup events take its place, and cost more."
                     : "With cgroups.mode: auto, the kernel's cgroup events would take its place.");
}

static void check_cgroups(const struct survey *survey, struct findings *f) {
    enum cgroup_mode mode = survey->config->cgroups.mode;
    if (mode == CGROUP_MODE_OFF) {
        findings_add(f, SEVERITY_NOTE, "cgroups", "not counted, as cgroups.mode is off");
        return;
    }
    enum cgroup_hierarchy_use use =
        mode == CGROUP_MODE_PERF ? CGROUP_FOR_PERF_EVENTS : CGROUP_FOR_WORKLOADS;
    struct cgroup_hierarchy found = {0};
    struct problem problem;
    if (cgroup_hierarchy_find(survey->kernel, use, &found, &problem) < 0)
        findings_add(f, SEVERITY_WARNING, "cgroups", "%s", problem.text);
    else
        findings_add(f, found.partial ? SEVERITY_WARNING : SEVERITY_OK, "cgroups", "v%d at %s%s",
                     found.v1 ? 1 : 2, found.mount,
                     found.partial
                         ? ", but only this container's part of it; mount the host's cgroup "
                           "tree, or use its cgroup namespace"
                         : "");
    if (mode != CGROUP_MODE_PERF)
        check_bpf(survey, found.kind, f);
}

void doctor_run(const struct survey *survey, struct findings *f) {
    doctor_check_cpus(survey, f);
    check_descriptors(survey, f);
    doctor_check_permission(survey, f);
    check_watchdog(survey, f);
    check_cgroups(survey, f);
    doctor_run_trial(survey, f);
    findings_end(f);
}
