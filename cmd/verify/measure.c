#include "cmd/verify/measure.h"

#include <math.h>

#include "collector/cgroups/hierarchy.h"
#include "collector/metrics/levels.h"
#include "collector/metrics/signal_reports.h"

/* A signal alone. */
#define ATTEMPTS 5
#define MIN_CPU_SHARE 0.97
#define MIN_COVERAGE 0.9
#define MIN_SHARED_COVERAGE 0.25 /* memory channels may take turns, each for a tick at a time */
#define MAX_BACKGROUND 0.25      /* of a socket's or a cache's count */
#define BACKGROUND_NS (100 * NS_PER_MS)

/* In a cgroup, the job runs in batches until each signal has been counted for long enough. */
#define BATCH_NS (250.0 * NS_PER_MS)
#define MAX_BATCHES 32
#define ENOUGH_SECONDS 0.2

/* This and the functions below put the reason for a failure in `m`. -EBUSY means that another
 * attempt may succeed. */
static int check_status(const struct signal_report *report, struct measurement *m) {
    m->is_implausible = report->status == STATUS_IMPLAUSIBLE;
    if (report->status == STATUS_COUNTING || report->status == STATUS_UNCONFIRMED)
        return 0;
    return problem_set(&m->reason, -EBUSY, "%s: %s", signal_status_name(report->status),
                       report->reason);
}

/* A signal's totals at one moment, for the job's CPU, its cgroup, or all sockets or caches. */
struct signal_sum {
    double total, counted_seconds, enabled_seconds;
    char group[64]; /* whose counted seconds those are */
    uint64_t at_ns;
    bool is_unconfirmed; /* it has no series, because it has never counted */
};

static struct signal_sum empty_sum(const struct signal_report *report) {
    struct signal_sum sum = {.is_unconfirmed = report->status == STATUS_UNCONFIRMED};

    snprintf(sum.group, sizeof(sum.group), "%s", report->group);
    return sum;
}

static void add_row(struct signal_sum *sum, const struct metrics *table, enum level level, int row,
                    const char *signal) {
    struct count count = level_count(table, level, row, signal);

    sum->total += count.total;
    sum->counted_seconds += count.counted_seconds;
    sum->enabled_seconds += level_seconds(table, level, row);
}

/* NaN if a new plan has moved the signal to another group meanwhile. */
static double coverage_between(const struct signal_sum *before, const struct signal_sum *after) {
    if (strcmp(before->group, after->group) != 0)
        return NAN;
    return (after->counted_seconds - before->counted_seconds) /
           (after->enabled_seconds - before->enabled_seconds);
}

static int sample_signal(const struct measure_context *c, int id, struct signal_sum *ret,
                         struct measurement *m) {
    const struct signal_definition *signal = &signal_definitions[id];
    const struct metrics *table = counting_table(c->counting);
    struct signal_report report;

    int r = counting_sample(c->counting, &m->reason);
    if (r < 0)
        return r;
    if (!signal_report_find(table, signal->name, c->microarch, &report))
        return problem_set(&m->reason, -ENODEV, "the host's CPUs changed");
    *ret = empty_sum(&report);
    ret->at_ns = kernel_now(c->kernel);
    /* For a CPU's signal, only the job's CPU is counted and has a row. */
    for (int row = 0; row < (int)level_block(table, level_of_scope[signal->scope]).n_rows; row++)
        add_row(ret, table, level_of_scope[signal->scope], row, signal->name);
    return check_status(&report, m);
}

/* The growth of the signal over one pass of the job or, with `cpu_share` NULL, over a sleep. */
static int measure_growth(const struct measure_context *c, int signal, double *cpu_share,
                          struct measurement *m) {
    struct signal_sum before = {0}, after = {0};

    int r = sample_signal(c, signal, &before, m);
    if (r < 0)
        return r;
    if (cpu_share)
        r = c->runner->run(c->runner, cpu_share);
    else
        c->runner->sleep(c->runner, BACKGROUND_NS);
    if (r < 0)
        return problem_set(&m->reason, r, "the workload failed: %s", strerror(-r));
    r = sample_signal(c, signal, &after, m);
    if (r < 0)
        return r;

    m->count = after.is_unconfirmed ? 0 : after.total - before.total;
    m->nanoseconds = (double)(after.at_ns - before.at_ns);
    double least =
        signal_definitions[signal].scope == SCOPE_CPU ? MIN_COVERAGE : MIN_SHARED_COVERAGE;
    if (!(coverage_between(&before, &after) >= least) || isnan(m->count))
        return problem_set(&m->reason, -EBUSY,
                           "the counter ran for only part of the workload; stop other users of "
                           "the PMU, or pause a running memstall with SIGUSR1");
    return 0;
}

static int subtract_background(const struct measure_context *c, int signal, double least,
                               struct measurement *m) {
    double count = m->count, nanoseconds = m->nanoseconds;
    int r = measure_growth(c, signal, NULL, m);

    if (r < 0)
        return r;
    double background = m->count * nanoseconds / m->nanoseconds;
    if (background > MAX_BACKGROUND * MAX(count, least))
        return problem_set(&m->reason, -EBUSY,
                           "other work made too much of this traffic; try on a quieter host");
    m->count = MAX(0, count - background);
    m->nanoseconds = nanoseconds;
    return 0;
}

static int try_alone(const struct measure_context *c, int signal, double least,
                     struct measurement *m) {
    /* A job that visits another CPU leaves this one idle by design. */
    bool stays = c->job.kind != JOB_HOP && c->job.kind != JOB_HANDOVER;
    double cpu_share = 0;

    /* The first pass warms the caches and the TLBs, and lets every series appear. */
    c->runner->run(c->runner, &cpu_share);
    c->runner->set_priority(c->runner, JOB_PRIORITY);
    int r = measure_growth(c, signal, &cpu_share, m);
    c->runner->set_priority(c->runner, 0);
    if (r < 0)
        return r;
    if (stays && cpu_share < MIN_CPU_SHARE)
        return problem_set(&m->reason, -EBUSY, MEASURE_CPU_TAKEN, c->job.cpu);
    if (signal_definitions[signal].scope != SCOPE_CPU)
        return subtract_background(c, signal, least, m);
    return 0;
}

void measure_alone(const struct measure_context *c, int signal, double least,
                   struct measurement *ret) {
    *ret = (struct measurement){0};
    int r = counting_select_signal(c->counting, signal, c->job.cpu, &ret->reason);
    if (r >= 0)
        r = try_alone(c, signal, least, ret);
    for (int i = 1; i < ATTEMPTS && r == -EBUSY; i++)
        r = try_alone(c, signal, least, ret);
    if (r < 0)
        ret->count = NAN;
}

struct cgroup_measuring {
    const struct measure_context *c;
    bool *wanted;
    struct measurement *results;
    struct worker *worker;
    unsigned passes;  /* since the hook was loaded */
    double cpu_share; /* the lowest of their batches */
    /* Where each signal's coverage is taken from: zero, or its last change of group. */
    struct signal_sum starts[SIGNAL_COUNT];
    struct problem problem;
};

/* Waits until the worker has done its passes, and meanwhile runs `collector` if there is one. */
static int run_batch(struct cgroup_measuring *g, unsigned passes, struct collector *collector,
                     double *cpu_share) {
    int r = g->worker->start(g->worker, passes);

    while (r == 0) {
        uint64_t now = kernel_now(g->c->kernel);
        uint64_t deadline = collector ? collector_deadline(collector) : now + NS_PER_S;

        r = g->worker->wait(g->worker, MAX(deadline, now) - now, cpu_share);
        if (r == 0 && collector)
            collector_run(collector);
    }
    return r < 0 ? problem_set(&g->problem, r, "the workload failed: %s", strerror(-r)) : 0;
}

/* Returns whether more passes would tell more of this signal. The cgroup is new and has done
 * nothing else since the hook was loaded, so its totals are those of the passes. */
static bool read_signal(struct cgroup_measuring *g, int id, const struct signal_report *report) {
    const struct metrics *table = counting_table(g->c->counting);
    struct signal_sum now = empty_sum(report), *start = &g->starts[id];
    struct measurement *m = &g->results[id];

    if (g->passes == 0) {
        *start = now;
        return true;
    }
    /* A signal that had no series for a while has missed some passes, so its total is too low. */
    if (isnan(m->count) || check_status(report, m) < 0) {
        m->count = NAN;
        return false;
    }
    /* Only one CPU is counted, so the cgroup has one row at most. */
    int row = level_find_row(table, LEVEL_CGROUP, "cgroup", g->worker->cgroup);
    add_row(&now, table, LEVEL_CGROUP, row, report->signal);
    /* The signal has no series yet, though its status is good. Its count stays 0. */
    if (isnan(now.counted_seconds))
        return true;
    m->count = isnan(now.total) ? 0 : now.total / g->passes;
    if (strcmp(now.group, start->group) == 0)
        m->coverage = coverage_between(start, &now);
    else
        *start = now;
    return now.counted_seconds - start->counted_seconds < ENOUGH_SECONDS;
}

/* Returns 1 if more passes would tell more. */
static int read_signals(struct cgroup_measuring *g) {
    const struct metrics *table = counting_table(g->c->counting);
    struct signal_report report;
    bool wants_more = false;

    if (level_find_row(table, LEVEL_CPU, "microarch", g->c->microarch) < 0)
        return problem_set(&g->problem, -ENODEV, "the host's CPUs changed");
    if (strcmp(metrics_label(table, "memstall_cgroup_mode", "mode"), "bpf") != 0)
        return problem_set(&g->problem, -ENOTSUP,
                           "BPF was refused for the scheduler hook; memstall doctor says why");
    for (int id = 0; id < SIGNAL_COUNT; id++) {
        if (!signal_report_find(table, signal_definitions[id].name, g->c->microarch, &report))
            g->wanted[id] = false;
        if (g->wanted[id])
            wants_more |= read_signal(g, id, &report);
    }
    return wants_more;
}

static int run_batches(struct cgroup_measuring *g, unsigned passes) {
    int r = read_signals(g);

    for (int batch = 0; batch < MAX_BATCHES && r > 0; batch++) {
        double cpu_share = 0;

        r = run_batch(g, passes, counting_collector(g->c->counting), &cpu_share);
        g->passes += passes;
        g->cpu_share = MIN(g->cpu_share, cpu_share);
        if (r >= 0)
            r = counting_sample(g->c->counting, &g->problem);
        if (r >= 0)
            r = read_signals(g);
    }
    return r;
}

static int start_worker(struct cgroup_measuring *g) {
    const struct measure_context *c = g->c;
    struct cgroup_hierarchy hierarchy;
    double cpu_share;

    int r = cgroup_hierarchy_find(c->kernel, CGROUP_FOR_WORKLOADS, &hierarchy, &g->problem);
    if (r >= 0)
        r = c->runner->new_worker(c->runner, hierarchy.mount, &g->worker, &g->problem);
    /* The first pass fills the new process's page tables, and is not counted. */
    if (r >= 0)
        r = run_batch(g, 1, NULL, &cpu_share);
    if (r >= 0)
        r = counting_select_plan(c->counting, c->job.cpu, g->worker->cgroup, &g->problem);
    return r;
}

double measure_in_cgroup(const struct measure_context *c, double pass_ns, bool wanted[SIGNAL_COUNT],
                         struct measurement ret[SIGNAL_COUNT]) {
    struct cgroup_measuring g = {c, wanted, ret, .cpu_share = 1};

    memset(ret, 0, SIGNAL_COUNT * sizeof(*ret));
    int r = start_worker(&g);
    if (r >= 0)
        r = run_batches(&g, (unsigned)ceil(BATCH_NS / MAX(pass_ns, NS_PER_MS)));
    worker_freep(&g.worker);
    for (int id = 0; id < SIGNAL_COUNT && r < 0; id++)
        ret[id] = (struct measurement){NAN, g.problem};
    return g.cpu_share;
}
