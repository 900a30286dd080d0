#include "cmd/verify/verify.h"

#include "cmd/verify/grade.h"

/* Its events are open, whether or not they have counted yet. */
static bool is_open(enum signal_status status) {
    return status == STATUS_COUNTING || status == STATUS_UNCONFIRMED || status == STATUS_STARVED ||
           status == STATUS_IMPLAUSIBLE;
}

/* Gives a reason to each signal that cannot be counted. */
static void describe_signals(const struct metrics *table, struct graded_core *core) {
    for (int id = 0; id < SIGNAL_COUNT; id++) {
        struct graded_signal *signal = &core->signals[id];
        struct signal_report report;

        if (!signal_report_find(table, signal_definitions[id].name, core->microarch, &report))
            continue;
        signal->fidelity = report.fidelity;
        SET_TEXT(signal->event, report.event);
        if (!is_open(report.status))
            SET_TEXT(signal->reason, *report.reason ? report.reason : "it cannot be counted");
        else if (core->cpu < 0)
            SET_TEXT(signal->reason, "no CPU of this type may be used; see the affinity mask, "
                                     "cpus.exclude and cpus.include_nohz_full");
    }
}

/* Fills in what is known before any workload runs. The table has one report for the cycles of each
 * of the host's core types, in the same order. */
static void describe_cores(const struct metrics *table, const struct host *host,
                           const struct cpuset *allowed, struct verify_report *report) {
    for (size_t i = 0; i < signal_report_count(table) && report->n_cores < host->n_core_types;
         i++) {
        struct signal_report cycles = signal_report_at(table, i);

        if (signal_find(cycles.signal) != SIGNAL_CYCLES)
            continue;
        const struct host_core_type *type = &host->core_types[report->n_cores];
        struct graded_core *core = &report->cores[report->n_cores++];
        SET_TEXT(core->microarch, cycles.microarch);
        /* The last CPU, since the first ones tend to take the interrupts. */
        core->cpu = -1;
        CPUSET_FOREACH (cpu, &type->cpus)
            if (cpuset_has(allowed, cpu))
                core->cpu = cpu;
        SET_TEXT(core->id, core->cpu < 0 ? "" : type->id);
        describe_signals(table, core);
    }
}

static void add_to_totals(struct verify_report *report, int id,
                          const struct graded_signal *signal) {
    bool is_compared = false;

    for (size_t i = 0; i < signal->n_comparisons; i++)
        is_compared |= signal->comparisons[i].verdict != VERDICT_NOT_CHECKED;
    report->totals[signal->verdict]++;
    report->n_compared += is_compared;
    report->n_hardware_checked += !signal_is_software(id) && signal->verdict != VERDICT_NOT_CHECKED;
}

static void grade_host(struct measure_context *c, const struct host *host,
                       struct verify_report *report) {
    struct cpuset allowed = c->runner->cpus, excluded;

    host_find_excluded(host, c->config, &excluded);
    cpuset_subtract(&allowed, &excluded);
    describe_cores(counting_table(c->counting), host, &allowed, report);
    for (struct graded_core *core = report->cores; core < report->cores + report->n_cores; core++) {
        struct environment env = {0};

        if (core->cpu >= 0)
            environment_find(c->kernel, host, &allowed, core->cpu, &env);
        c->microarch = core->microarch;
        grade_signals(c, &env, core->signals);
        for (int id = 0; id < SIGNAL_COUNT; id++)
            add_to_totals(report, id, &core->signals[id]);
    }
}

int verify_run(struct kernel *kernel, struct runner *runner, const struct config *config,
               struct verify_report **ret, struct problem *problem) {
    _cleanup_free_ struct verify_report *report = calloc(1, sizeof(*report));
    _cleanup_(counting_freep) struct counting *counting = NULL;
    _cleanup_(host_freep) struct host *host = NULL;
    _cleanup_free_ char *release = NULL;

    if (!report)
        return problem_set(problem, -ENOMEM, "out of memory");
    int r = counting_new(kernel, config, &counting, problem);
    if (r >= 0)
        r = host_discover(kernel, &host, problem);
    if (r < 0)
        return r;

    if (kernel_read_text(kernel, &release, "%s/sys/kernel/osrelease", kernel->procfs) >= 0)
        SET_TEXT(report->kernel_release, release);
    report->under_hypervisor = host->under_hypervisor;
    grade_host(&(struct measure_context){kernel, config, counting, runner}, host, report);
    *ret = TAKE_PTR(report);
    return 0;
}
