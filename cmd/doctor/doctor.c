#include "cmd/doctor/doctor.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "cmd/survey/prose.h"
#include "collector/cgroups/cgroups.h"
#include "collector/perf/plan/descriptors.h"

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
    int r = plan_reserve_descriptors(survey->kernel, survey->plan, &spare, &problem);
    if (r < 0)
        doctor_say(b, FINDING_FAILURE, "descriptors", "%s", problem.text);
    else
        doctor_say(b, FINDING_OK, "descriptors", "enough, with %" PRIu64 " to spare", spare);
    return r >= 0;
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

static void examine_trace(struct kernel *kernel, enum hierarchy_kind hierarchy, struct buffer *b) {
    struct mkdir_trace *trace;
    struct problem problem;
    int r = kernel->ops->trace_mkdirs(kernel, hierarchy, &trace);
    if (r >= 0) {
        trace->free(trace);
        return;
    }
    host_explain_bpf_refusal(kernel, r, &problem);
    doctor_say(b, FINDING_WARNING, "BPF",
               "new cgroups cannot be traced, so a service has no series while it restarts faster "
               "than it is sampled: %s",
               problem.text);
}

static void examine_bpf(const struct survey *survey, enum hierarchy_kind hierarchy,
                        struct buffer *b) {
    int r = try_hook(survey, hierarchy);
    if (r >= 0) {
        doctor_say(b, FINDING_OK, "BPF", "the scheduler hook loads");
        examine_trace(survey->kernel, hierarchy, b);
        return;
    }
    struct problem problem;
    host_explain_bpf_refusal(survey->kernel, r, &problem);
    doctor_say(b, FINDING_WARNING, "BPF", "the scheduler hook is refused: %s. %s", problem.text,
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
    if (cgroup_hierarchy_find(survey->kernel,
                              mode == CGROUP_MODE_PERF ? CGROUP_FOR_PERF_EVENTS
                                                       : CGROUP_FOR_WORKLOADS,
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
        examine_bpf(survey, found.kind, b);
}

bool doctor_examine(const struct survey *survey, struct buffer *b) {
    doctor_examine_cpus(survey, b);
    bool may_count = examine_descriptors(survey, b);
    may_count &= doctor_examine_permission(survey, b);
    examine_watchdog(survey, b);
    examine_cgroups(survey, b);
    bool starts = doctor_try_signals(survey, may_count, b);
    buffer_printf(b, "\nThe daemon %s with this configuration and these privileges.\n",
                  starts ? "can run" : "cannot run");
    return starts;
}
