#include "cmd/verify/verify.h"

#include <errno.h>
#include <stdio.h>

#include "cmd/verify/trial.h"

static void conclude(struct graded_signal *signal) {
    const char *reason = "no workload makes it count";

    for (size_t i = 0; i < signal->n_checks; i++) {
        const struct check *check = &signal->checks[i];
        /* A dead counter would meet an upper bound too. */
        bool vouches = check->expected->min > 0;

        if (vouches || check->verdict == VERDICT_FAIL)
            signal->verdict = MAX(signal->verdict, check->verdict);
        if (vouches && *check->reason)
            reason = check->reason;
    }
    /* Two counts that agree may be equally wrong, so a comparison can only fail a signal. */
    for (size_t i = 0; i < signal->n_comparisons; i++)
        if (signal->comparisons[i].verdict == VERDICT_FAIL)
            signal->verdict = VERDICT_FAIL;
    if (signal->verdict != VERDICT_NOT_CHECKED)
        return;
    if (!*signal->reason)
        SET_TEXT(signal->reason, reason);
    for (size_t i = 0; i < signal->n_checks; i++)
        signal->checks[i].verdict = VERDICT_NOT_CHECKED;
    for (size_t i = 0; i < signal->n_comparisons; i++)
        signal->comparisons[i].verdict = VERDICT_NOT_CHECKED;
}

static void add_to_totals(struct verify_report *report, int id,
                          const struct graded_signal *signal) {
    bool is_software = id >= SIGNAL_PAGE_FAULTS && id <= SIGNAL_MIGRATIONS;
    bool is_compared = false;

    for (size_t i = 0; i < signal->n_comparisons; i++)
        is_compared |= signal->comparisons[i].verdict != VERDICT_NOT_CHECKED;
    report->totals[signal->verdict]++;
    report->n_compared += is_compared;
    report->n_hardware_checked += !is_software && signal->verdict != VERDICT_NOT_CHECKED;
}

/* The last one, since the first CPUs tend to take the interrupts. */
static int choose_cpu(const struct metrics *table, const char *microarch,
                      const struct cpuset *allowed) {
    struct metric_block cpus = level_block(table, LEVEL_CPU);
    int last = -1;

    for (size_t row = 0; row < cpus.n_rows; row++) {
        int cpu = (int)strtol(block_label(&cpus, row, "cpu"), NULL, 10);

        if (strcmp(block_label(&cpus, row, "microarch"), microarch) == 0 &&
            cpuset_has(allowed, cpu))
            last = cpu;
    }
    return last;
}

/* Its events are open, whatever has come of that so far. */
static bool is_open(enum signal_status status) {
    return status == STATUS_COUNTING || status == STATUS_UNCONFIRMED || status == STATUS_STARVED ||
           status == STATUS_IMPLAUSIBLE;
}

static void describe_core(const struct metrics *table, size_t core_type, struct graded_core *core) {
    for (int id = 0; id < SIGNAL_COUNT; id++) {
        struct signal_report report = signal_report_at(table, core_type * SIGNAL_COUNT + id);
        struct graded_signal *signal = &core->signals[id];

        signal->fidelity = report.fidelity;
        SET_TEXT(signal->event, report.event);
        if (!is_open(report.status))
            SET_TEXT(signal->reason, *report.reason ? report.reason : "it cannot be counted");
        else if (core->cpu < 0)
            SET_TEXT(signal->reason, "no CPU of this type may be used; see the affinity mask, "
                                     "cpus.exclude and cpus.include_nohz_full");
    }
}

static void describe_host(struct kernel *kernel, const struct host *host,
                          struct verify_report *report) {
    _cleanup_free_ char *release = NULL;

    if (kernel_read_text(kernel, &release, "%s/sys/kernel/osrelease", kernel->procfs) >= 0)
        SET_TEXT(report->kernel_release, release);
    report->under_hypervisor = host->under_hypervisor;
    for (size_t i = 0; i < report->n_cores; i++)
        for (size_t j = 0; j < host->n_core_types; j++)
            if (cpuset_has(&host->core_types[j].cpus, report->cores[i].cpu))
                SET_TEXT(report->cores[i].id, host->core_types[j].id);
}

static struct cpuset find_allowed_cpus(const struct meter *meter, const struct host *host) {
    struct cpuset allowed = {0};

    CPUSET_FOREACH (cpu, &host->online)
        if (cpuset_has(&meter->runner->cpus, cpu) && !host_excludes(host, meter->base, cpu))
            cpuset_add(&allowed, cpu);
    return allowed;
}

/* Fills in what is known before any workload runs, and where each core type's will run. */
static int survey(struct meter *meter, struct verify_report *report, struct setting *settings,
                  struct problem *problem) {
    _cleanup_(host_freep) struct host *host = NULL;
    int r = meter_read(meter, problem);

    if (r >= 0)
        r = host_discover(meter->kernel, &host, problem);
    if (r < 0)
        return r;
    struct cpuset allowed = find_allowed_cpus(meter, host);

    report->n_cores = MIN(signal_report_count(meter->table) / SIGNAL_COUNT, HOST_MAX_CORE_TYPES);
    for (size_t i = 0; i < report->n_cores; i++) {
        SET_TEXT(report->cores[i].microarch,
                 signal_report_at(meter->table, i * SIGNAL_COUNT).microarch);
        int cpu = report->cores[i].cpu =
            choose_cpu(meter->table, report->cores[i].microarch, &allowed);

        describe_core(meter->table, i, &report->cores[i]);
        if (cpu >= 0)
            setting_find(meter->kernel, host, &allowed, cpu, &settings[i]);
    }
    describe_host(meter->kernel, host, report);
    return 0;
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

static void run_workloads(struct meter *meter, struct graded_core *core, const bool *is_selected,
                          const struct setting *setting) {
    for (int id = 0; id < SIGNAL_COUNT; id++)
        if (is_selected[id])
            core->signals[id].n_checks = core->signals[id].n_comparisons = 0;
    for (size_t i = 0; i < n_workloads; i++)
        trial_run(&(struct trial){meter, core, &workloads[i], is_selected}, setting);
}

static void grade_core(struct meter *meter, struct verify_report *report, size_t core_type,
                       const struct setting *setting) {
    struct graded_core *core = &report->cores[core_type];
    bool is_selected[SIGNAL_COUNT];

    memset(is_selected, true, sizeof(is_selected));
    run_workloads(meter, core, is_selected, setting);
    for (int id = 0; id < SIGNAL_COUNT; id++)
        is_selected[id] = was_graded_too_early(&core->signals[id]);
    run_workloads(meter, core, is_selected, setting);

    for (int id = 0; id < SIGNAL_COUNT; id++) {
        conclude(&core->signals[id]);
        add_to_totals(report, id, &core->signals[id]);
    }
}

int verify_run(struct kernel *kernel, struct runner *runner, const struct config *config,
               struct verify_report **ret, struct problem *problem) {
    _cleanup_(meter_done) struct meter meter = {.kernel = kernel, .runner = runner, .base = config};
    _cleanup_free_ struct verify_report *report = calloc(1, sizeof(*report));
    struct setting settings[HOST_MAX_CORE_TYPES] = {0};

    if (!report)
        return problem_set(problem, -ENOMEM, "out of memory");
    int r = meter_start(&meter, problem);
    if (r < 0)
        return r;
    r = survey(&meter, report, settings, problem);
    if (r < 0)
        return r;
    for (size_t i = 0; i < report->n_cores; i++)
        grade_core(&meter, report, i, &settings[i]);
    *ret = TAKE_PTR(report);
    return 0;
}
