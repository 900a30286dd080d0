#include "cmd/verify/verify.h"

#include <errno.h>

#include "cmd/verify/grade.h"
#include "collector/metrics/levels.h"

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

/* The last one, since the first CPUs tend to take the interrupts. -1 if there is none. */
static int choose_cpu(const struct metrics *table, const char *microarch,
                      const struct cpuset *allowed) {
    struct metric_block cpus = level_block(table, LEVEL_CPU);

    for (size_t row = cpus.n_rows; row-- > 0;) {
        int cpu = (int)strtol(block_label(&cpus, row, "cpu"), NULL, 10);

        if (cpuset_has(allowed, cpu) &&
            strcmp(block_label(&cpus, row, "microarch"), microarch) == 0)
            return cpu;
    }
    return -1;
}

/* Each core type has one report for the cycles. */
static void describe_cores(const struct metrics *table, const struct host *host,
                           const struct cpuset *allowed, struct verify_report *report) {
    for (size_t i = 0; i < signal_report_count(table) && report->n_cores < HOST_MAX_CORE_TYPES;
         i++) {
        struct signal_report cycles = signal_report_at(table, i);

        if (signal_find(cycles.signal) != SIGNAL_CYCLES)
            continue;
        struct graded_core *core = &report->cores[report->n_cores++];
        SET_TEXT(core->microarch, cycles.microarch);
        core->cpu = choose_cpu(table, core->microarch, allowed);
        for (size_t type = 0; type < host->n_core_types; type++)
            if (cpuset_has(&host->core_types[type].cpus, core->cpu))
                SET_TEXT(core->id, host->core_types[type].id);
        describe_signals(table, core);
    }
}

/* Fills in what is known before any workload runs, and where each core type's will run. */
static int describe_host(const struct measure_context *c, struct verify_report *report,
                         struct environment *envs, struct problem *problem) {
    _cleanup_(host_freep) struct host *host = NULL;
    _cleanup_free_ char *release = NULL;
    struct cpuset allowed = {0};

    int r = host_discover(c->kernel, &host, problem);
    if (r < 0)
        return r;
    if (kernel_read_text(c->kernel, &release, "%s/sys/kernel/osrelease", c->kernel->procfs) >= 0)
        SET_TEXT(report->kernel_release, release);
    report->under_hypervisor = host->under_hypervisor;

    CPUSET_FOREACH (cpu, &host->online)
        if (cpuset_has(&c->runner->cpus, cpu) && !host_excludes(host, c->config, cpu))
            cpuset_add(&allowed, cpu);
    describe_cores(counting_table(c->counting), host, &allowed, report);
    for (size_t i = 0; i < report->n_cores; i++)
        if (report->cores[i].cpu >= 0)
            environment_find(c->kernel, host, &allowed, report->cores[i].cpu, &envs[i]);
    return 0;
}

static void set_verdict(struct graded_signal *signal) {
    const char *reason = "no workload makes it count";

    for (const struct check *c = signal->checks; c < signal->checks + signal->n_checks; c++) {
        /* A dead counter would meet an upper bound too. */
        bool needs_counts = c->min > 0;

        if (needs_counts || c->verdict == VERDICT_FAIL)
            signal->verdict = MAX(signal->verdict, c->verdict);
        if (needs_counts && *c->reason)
            reason = c->reason;
    }
    /* Two counts that agree may be equally wrong, so a comparison can only fail a signal. */
    for (size_t i = 0; i < signal->n_comparisons; i++)
        if (signal->comparisons[i].verdict == VERDICT_FAIL)
            signal->verdict = VERDICT_FAIL;
    if (signal->verdict != VERDICT_NOT_CHECKED)
        return;
    if (!*signal->reason)
        SET_TEXT(signal->reason, reason);
    for (size_t i = 0; i < VERIFY_MAX_CHECKS; i++)
        signal->checks[i].verdict = signal->comparisons[i].verdict = VERDICT_NOT_CHECKED;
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

/* Under a hypervisor, a signal shows nothing until each of its events has counted. That may take
 * two workloads, as for L3 hits plus L3 misses, and the first of them is then graded too early. */
static bool was_graded_too_early(const struct graded_signal *signal) {
    bool failed_on_nothing = false;

    for (const struct check *c = signal->checks; c < signal->checks + signal->n_checks; c++) {
        if (failed_on_nothing && c->measured > 0)
            return true;
        failed_on_nothing |= c->verdict == VERDICT_FAIL && !(c->measured > 0);
    }
    return false;
}

/* The first round grades every signal, and the second those that were graded too early. */
static void grade_core(const struct measure_context *c, const struct environment *env,
                       struct graded_signal *signals) {
    bool selected[SIGNAL_COUNT];

    for (int round = 0; round < 2; round++) {
        for (int id = 0; id < SIGNAL_COUNT; id++) {
            selected[id] = round == 0 || was_graded_too_early(&signals[id]);
            if (selected[id])
                signals[id].n_checks = signals[id].n_comparisons = 0;
        }
        for (size_t i = 0; i < n_workloads; i++)
            grade_workload(c, &workloads[i], env, selected, signals);
    }
}

int verify_run(struct kernel *kernel, struct runner *runner, const struct config *config,
               struct verify_report **ret, struct problem *problem) {
    _cleanup_free_ struct verify_report *report = calloc(1, sizeof(*report));
    _cleanup_(counting_freep) struct counting *counting = NULL;
    struct environment envs[HOST_MAX_CORE_TYPES] = {0};

    if (!report)
        return problem_set(problem, -ENOMEM, "out of memory");
    int r = counting_new(kernel, config, &counting, problem);
    struct measure_context context = {kernel, config, counting, runner};
    if (r >= 0)
        r = describe_host(&context, report, envs, problem);
    if (r < 0)
        return r;

    for (size_t i = 0; i < report->n_cores; i++) {
        struct graded_core *core = &report->cores[i];

        context.microarch = core->microarch;
        grade_core(&context, &envs[i], core->signals);
        for (int id = 0; id < SIGNAL_COUNT; id++) {
            set_verdict(&core->signals[id]);
            add_to_totals(report, id, &core->signals[id]);
        }
    }
    *ret = TAKE_PTR(report);
    return 0;
}
