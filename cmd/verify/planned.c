#include "cmd/verify/planned.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "collector/cgroups/cgroups.h"

/* The job runs in batches, until each wanted signal has been counted for long enough. */
#define BATCH_NS (250.0 * NS_PER_MS)
#define MAX_BATCHES 32
#define ENOUGH_SECONDS 0.2

struct planned_run {
    struct meter *meter;
    struct worker *worker;
    const char *microarch;
    struct planned_counts *out;
    unsigned runs; /* since the hook was loaded */
};

/* Does the daemon's work on time, if `is_sampling`, until the worker has finished. */
static int run_batch(struct planned_run *p, unsigned runs, bool is_sampling, double *own_share,
                     struct problem *problem) {
    struct collector *collector = p->meter->collector;
    int r = p->worker->start(p->worker, runs);

    while (r == 0) {
        uint64_t now = kernel_now(p->meter->kernel);
        uint64_t deadline = is_sampling ? collector_deadline(collector) : now + NS_PER_S;

        r = p->worker->wait(p->worker, deadline > now ? deadline - now : 0, own_share);
        if (r == 0 && is_sampling)
            collector_run(collector);
    }
    return r < 0 ? problem_set(problem, r, "the workload failed: %s", strerror(-r)) : 0;
}

/* Says whether more runs would tell more of this signal. The cgroup did nothing else since the
 * hook was loaded, so its totals are those of the runs. */
static bool read_signal(struct planned_run *p, int signal, const struct signal_report *report) {
    const struct metrics *table = p->meter->table;
    struct measurement *result = &p->out->counts[signal];
    struct problem problem;

    if (p->runs == 0) {
        *result = (struct measurement){0};
        return true;
    }
    /* The total of a signal that has once been withdrawn lacks the runs of that time. */
    if (isnan(result->count))
        return false;
    if (meter_check_status(report, result, &problem) < 0) {
        meter_give_up(result, problem.text);
        return false;
    }
    /* Only one CPU is counted, so the cgroup has one row. */
    int row = level_find_row(table, LEVEL_CGROUP, "cgroup", p->worker->cgroup);
    struct count count = level_count(table, LEVEL_CGROUP, row, report->signal);
    /* Where the daemon would serve no series and name no fault, the count stays 0. */
    if (isnan(count.counted_seconds))
        return true;
    result->count = isnan(count.total) ? 0 : count.total / p->runs;
    result->coverage = count.counted_seconds / level_seconds(table, LEVEL_CGROUP, row);
    return count.counted_seconds < ENOUGH_SECONDS;
}

/* Returns 1 if more runs would tell more. */
static int read_signals(struct planned_run *p, struct problem *problem) {
    const struct metrics *table = p->meter->table;
    struct signal_report report;
    bool wants_more = false;

    int r = meter_read(p->meter, problem);
    if (r < 0)
        return r;
    if (!signal_report_find(table, signal_report_at(table, 0).signal, p->microarch, &report))
        return problem_set(problem, -ENODEV, "the host's CPUs changed");
    if (strcmp(metrics_label(table, "memstall_cgroup_mode", "mode"), "bpf") != 0)
        return problem_set(problem, -ENOTSUP,
                           "BPF was refused for the scheduler hook; memstall doctor says why");
    for (int signal = 0; signal < SIGNAL_COUNT; signal++) {
        if (!signal_report_find(table, signal_definitions[signal].name, p->microarch, &report))
            p->out->is_wanted[signal] = false;
        if (p->out->is_wanted[signal])
            wants_more |= read_signal(p, signal, &report);
    }
    return wants_more;
}

static int run_batches(struct planned_run *p, struct problem *problem) {
    unsigned runs = (unsigned)ceil(BATCH_NS / MAX(p->out->run_ns, NS_PER_MS));
    int r = read_signals(p, problem);

    p->out->own_share = 1;
    for (int batch = 0; batch < MAX_BATCHES && r > 0; batch++) {
        double own_share = 0;

        r = run_batch(p, runs, true, &own_share, problem);
        if (r < 0)
            return r;
        p->runs += runs;
        p->out->own_share = MIN(p->out->own_share, own_share);
        collector_sample(p->meter->collector);
        r = read_signals(p, problem);
    }
    return r;
}

static int measure(struct planned_run *p, int cpu, struct problem *problem) {
    _cleanup_(worker_freep) struct worker *worker = NULL;
    struct runner *runner = p->meter->runner;
    struct cgroup_hierarchy hierarchy;
    double own_share;

    int r = cgroup_hierarchy_find(p->meter->kernel, CGROUP_FOR_WORKLOADS, &hierarchy, problem);
    if (r < 0)
        return r;
    r = runner->new_worker(runner, hierarchy.mount, &worker, problem);
    if (r < 0)
        return r;
    p->worker = worker;

    /* The first run fills the new process's page tables, and is not counted. */
    r = run_batch(p, 1, false, &own_share, problem);
    if (r < 0)
        return r;
    r = meter_use_plan(p->meter, cpu, worker->cgroup, problem);
    return r < 0 ? r : run_batches(p, problem);
}

void planned_measure(struct meter *meter, const struct job *job, const char *microarch,
                     struct planned_counts *counts) {
    struct planned_run run = {.meter = meter, .microarch = microarch, .out = counts};
    struct problem problem;

    if (measure(&run, job->cpu, &problem) >= 0)
        return;
    for (int signal = 0; signal < SIGNAL_COUNT; signal++) {
        counts->counts[signal].implausible = false;
        meter_give_up(&counts->counts[signal], problem.text);
    }
}
