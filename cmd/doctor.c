/* `memstall doctor`: what this host can count, what is in the way, and the remedy. */
#include <inttypes.h>

#include "cmd/daemon/affinity.h"
#include "cmd/doctor/cgroup_files.h"
#include "cmd/doctor/trial.h"
#include "cmd/options.h"
#include "collector/cgroups/hierarchy.h"
#include "collector/perf/plan/plan.h"
#include "collector/perf/plan/resolve.h"
#include "collector/perf/plan/resolve_table.h"

#define COUNT_CUSTOM                                                                               \
    "so only cycles, instructions and the architectural events that it advertises are known; "     \
    "count more as custom signals"

/* Says why the catalog has no one entry for these CPUs. */
static void explain_unmatched(const struct resolver *resolver, const char *cpus,
                              struct findings *f) {
    const struct host_core_type *type = resolver->type;
    const struct catalog_core *big = catalog_match(resolver->catalog, type->id, "cpu_core");
    const struct catalog_core *little = catalog_match(resolver->catalog, type->id, "cpu_atom");
    const char *name = resolver->microarch;
    if (big && little)
        findings_add(f, SEVERITY_WARNING, "CPU",
                     "%s (%s), CPUs %s: a hybrid model, with %s and %s cores. Without the PMUs "
                     "cpu_core and cpu_atom the kernel does not say which is which%s",
                     name, type->id, cpus, big->microarch, little->microarch,
                     type->pmu ? ", " COUNT_CUSTOM : "");
    else if (type->is_mixed)
        findings_add(f, SEVERITY_WARNING, "CPU",
                     "%s, CPUs %s: a hybrid, whose kinds of core have no PMUs of their own%s", name,
                     cpus, type->pmu ? ", " COUNT_CUSTOM : "");
    else if (!type->id[0])
        findings_add(f, SEVERITY_WARNING, "CPU",
                     "%s, CPUs %s: neither %s/cpuinfo nor %s identifies them, " COUNT_CUSTOM, name,
                     cpus, resolver->kernel->procfs, resolver->kernel->sysfs);
    else
        findings_add(f, SEVERITY_WARNING, "CPU",
                     "%s (%s), CPUs %s: not in the catalog, " COUNT_CUSTOM, name, type->id, cpus);
}

static void check_pmu(const struct resolver *resolver, struct findings *f) {
    struct resolution missing = {0};
    resolve_reject_no_pmu(resolver, &missing);
    if (resolver->type->pmu)
        findings_add(f, SEVERITY_OK, "PMU", "%s, with SMT %s", resolver->type->pmu->name,
                     resolver->host->smt ? "on" : "off");
    else if (resolver->host->n_pmus == 0)
        findings_add(f, SEVERITY_WARNING, "PMU",
                     "%s/bus/event_source lists none, not even the kernel's own `software`: the "
                     "kernel lacks perf events, or that is not the whole of its sysfs",
                     resolver->kernel->sysfs);
    else
        findings_add(f, SEVERITY_WARNING, "PMU", "%s", missing.formula.reason);
}

static void check_event_tables(const struct survey *survey, struct resolver *resolver,
                               struct findings *f) {
    resolver->tables = survey->config->event_tables;
    const struct event_table *table = resolver_table(resolver);
    if (table && table->n_events == 0)
        findings_add(f, SEVERITY_WARNING, "event_tables", "%s", table->problem.text);
    else if (table)
        findings_add(f, SEVERITY_OK, "event_tables", "%zu events for %s, from %s", table->n_events,
                     resolver->microarch, event_tables_path(resolver->tables));
}

static void check_core_type(const struct survey *survey, size_t index, struct findings *f) {
    struct resolver resolver;
    _cleanup_(buffer_done) struct buffer cpus = {0};
    /* Only what an Arm PMU advertises can fail to be read, and that is not needed here. */
    (void)resolver_init(&resolver, survey->kernel, survey->host, survey->catalog, index);
    cpuset_format(&resolver.type->cpus, &cpus);
    if (resolver.known)
        findings_add(f, SEVERITY_OK, "CPU", "%s (%s, %s), CPUs %s", resolver.microarch,
                     resolver.known->title, resolver.type->id, cpus.data ?: "offline");
    else
        explain_unmatched(&resolver, cpus.data ?: "offline", f);
    check_pmu(&resolver, f);
    check_event_tables(survey, &resolver, f);
}

static void list_other_pmus(const struct host *host, struct findings *f) {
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
    findings_add(f, SEVERITY_NOTE, "other PMUs", "%s", list.data ?: "none");
}

static void check_cpus(const struct survey *survey, struct findings *f) {
    for (size_t i = 0; i < survey->host->n_core_types; i++)
        check_core_type(survey, i, f);
    list_other_pmus(survey->host, f);
    _cleanup_(buffer_done) struct buffer text = {0};
    if (host_describe_nohz_full(survey->host, survey->config, &text))
        findings_add(f, SEVERITY_NOTE, "nohz_full", "%s", text.data);
}

/* Collects the CPUs that the kernel does not have, or has offline, and fails on any other error. */
static int try_cpus(struct kernel *kernel, const struct cpuset *cpus, struct cpuset *absent,
                    struct problem *problem) {
    CPUSET_FOREACH (cpu, cpus) {
        int r = host_try_counter(kernel, cpu);
        if (r == -EINVAL || r == -ENODEV)
            cpuset_add(absent, cpu);
        else if (r == -EACCES || r == -EPERM || r == -ENOSYS)
            return host_explain_denial(kernel, r, problem);
        else if (r < 0)
            return problem_set(problem, r, "cannot open a counter on CPU %d: %s", cpu,
                               strerror(-r));
    }
    return 0;
}

/* Opens a counter on each CPU of the plan. */
static void check_permission(const struct survey *survey, struct findings *f) {
    struct cpuset cpus = {0}, absent = {0};
    struct problem problem = {"not tried: cpus.exclude and nohz_full leave no online CPU"};
    for (size_t i = 0; i < survey->plan->n_core_types; i++)
        cpuset_unite(&cpus, &survey->plan->core_types[i].cpus);
    if (cpuset_count(&cpus) == 0 || try_cpus(survey->kernel, &cpus, &absent, &problem) < 0) {
        findings_add(f, SEVERITY_FAILURE, "permission", "%s", problem.text);
        return;
    }
    if (cpuset_count(&absent) < cpuset_count(&cpus))
        findings_add(f, SEVERITY_OK, "permission", "this process may count on whole CPUs");
    _cleanup_(buffer_done) struct buffer list = {0};
    cpuset_format(&absent, &list);
    if (list.size > 0)
        findings_add(f, SEVERITY_WARNING, "counters",
                     "the running kernel opens none on CPUs %s, which %s lists as online; "
                     "--path.sysfs must name this machine's own sysfs",
                     list.data, survey->kernel->sysfs);
}

/* The most groups that any core type rotates through. */
static size_t count_slices(const struct plan *plan) {
    size_t most = 1;
    for (size_t i = 0; i < plan->n_core_types; i++)
        most = MAX(most, rotating_group_count(&plan->core_types[i]));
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
    uint64_t unused;
    if (plan_reserve_descriptors(survey->kernel, survey->plan, &unused, &problem) < 0)
        findings_add(f, SEVERITY_FAILURE, "descriptors", "%s", problem.text);
    else
        findings_add(f, SEVERITY_OK, "descriptors", "enough, with %" PRIu64 " to spare", unused);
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
    struct kernel *kernel = survey->kernel;
    const struct hook_params smallest = {survey->host->n_possible, 1, 2, 1, hierarchy};
    int r = kernel->ops->hook_load(kernel, &smallest);
    if (r >= 0) {
        kernel->ops->hook_unload(kernel);
        findings_add(f, SEVERITY_OK, "BPF", "the scheduler hook loads");
        check_trace(kernel, hierarchy, f);
        return;
    }
    struct problem problem;
    host_explain_bpf_refusal(kernel, r, &problem);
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
    if (*found.mount)
        doctor_check_cgroup_files(survey->kernel, &found, &survey->config->cgroups, f);
}

/* Tries each thing that the daemon needs, and then the collector itself for a moment. */
static int run_checks(const struct survey *survey) {
    struct findings f = {0};
    check_cpus(survey, &f);
    check_descriptors(survey, &f);
    check_permission(survey, &f);
    check_watchdog(survey, &f);
    check_cgroups(survey, &f);
    doctor_run_trial(survey, &f);
    buffer_printf(&f.text, "\nThe daemon %s with this configuration and these privileges.\n",
                  f.has_failure ? "cannot run" : "can run");
    int status = command_print(&f.text);
    buffer_done(&f.text);
    return f.has_failure ? EXIT_FAILURE : status;
}

int command_doctor(int argc, char **argv) {
    static const struct usage usage = {
        "doctor",
        "Says what this host can count, what stands in the way, and the remedy. It counts for two\n"
        "seconds if it may, and exits with 1 if the daemon could not start with its privileges."};
    _cleanup_(command_host_done) struct command_host host = {0};
    options_parse(argc, argv, &usage, NULL, &host);
    command_log_only_errors();

    int status = command_host_open(&host);
    if (status != EXIT_SUCCESS)
        return status;
    struct problem problem;
    _cleanup_(survey_done) struct survey survey = {host.kernel, host.config};
    if (survey_take(&survey, NULL, &problem) < 0)
        return command_fail(EXIT_FAILURE, "%s", problem.text);
    affinity_update(&(struct affinity){0}, survey.host, host.config);
    return run_checks(&survey);
}
