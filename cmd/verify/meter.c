#include "cmd/verify/meter.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

#define ATTEMPTS 5
#define MIN_OWN_SHARE 0.97
#define MIN_COVERAGE 0.9
#define MAX_BACKGROUND 0.25 /* of a shared count */
#define MAX_CGROUPS 100     /* room for every one that a run makes */
#define REST_NS (100 * NS_PER_MS)

/* Sums over the rows that have the signal. */
struct reading {
    double total, counted_seconds, enabled_seconds;
    char group[64]; /* whose counted seconds those are */
    uint64_t at_ns;
    bool is_unconfirmed; /* it has no series, because it has never counted */
};

struct probe {
    struct meter *meter;
    const struct job *job;
    const char *microarch;
    int signal;
    double least;
    struct measurement *result;
};

static struct config *next_config(struct meter *meter) {
    struct config *config = &meter->configs[!meter->current];

    *config = *meter->base;
    return config;
}

/* No signal yet, no limit on counters, and no cgroups. */
static struct config *next_bare_config(struct meter *meter) {
    struct config *config = next_config(meter);

    config->minimal = false;
    config->n_custom = 0;
    config->max_counters = MAX_COUNTERS_ALL;
    config->cgroups.mode = CGROUP_MODE_OFF;
    config->cgroups.overhead_budget = 0;
    memset(config->signals, 0, sizeof(config->signals));
    return config;
}

int meter_start(struct meter *meter, struct problem *problem) {
    struct config *config = next_bare_config(meter);

    memset(config->signals, true, sizeof(config->signals));
    meter->current = !meter->current;
    meter->table = metrics_new();
    return collector_new(meter->kernel, config, &meter->collector, problem);
}

void meter_done(struct meter *meter) {
    collector_free(TAKE_PTR(meter->collector));
    metrics_free(TAKE_PTR(meter->table));
}

int meter_read(struct meter *meter, struct problem *problem) {
    if (!meter->table || collector_emit(meter->collector, meter->table) < 0)
        return problem_set(problem, -ENOMEM, "out of memory");
    return 0;
}

static bool is_shared(const struct probe *p) {
    return signal_definitions[p->signal].scope != SCOPE_CPU;
}

/* With one CPU, a sample costs next to nothing. */
static void exclude_all_but(struct config *config, int cpu) {
    memset(&config->excluded_cpus, 0xff, sizeof(config->excluded_cpus));
    cpuset_remove(&config->excluded_cpus, cpu);
}

static int use_next_config(struct meter *meter, struct problem *problem) {
    int r = collector_reconfigure(meter->collector, &meter->configs[!meter->current], problem);

    if (r >= 0)
        meter->current = !meter->current;
    return r;
}

/* One signal, so that nothing rotates. */
static int aim(struct probe *p, struct problem *problem) {
    struct config *config = next_bare_config(p->meter);

    config->signals[p->signal] = true;
    if (!is_shared(p))
        exclude_all_but(config, p->job->cpu);
    return use_next_config(p->meter, problem);
}

int meter_use_plan(struct meter *meter, int cpu, const char *cgroup, struct problem *problem) {
    struct config *config = next_config(meter);

    snprintf(meter->cgroup, sizeof(meter->cgroup), "%s", cgroup);
    meter->include[0] = meter->cgroup;
    exclude_all_but(config, cpu);
    /* The cgroup is to have a series at once, whatever the host's own selection. */
    config->cgroups.mode = CGROUP_MODE_BPF;
    config->cgroups.include = meter->include;
    config->cgroups.n_include = 1;
    config->cgroups.n_exclude = 0;
    config->cgroups.max_depth = 1;
    config->cgroups.max_count = MAX_CGROUPS;
    config->cgroups.min_age_ns = 0;
    config->cgroups.linger_ns = 0;
    return use_next_config(meter, problem);
}

int meter_check_status(const struct signal_report *report, struct measurement *result,
                       struct problem *problem) {
    result->implausible = report->status == STATUS_IMPLAUSIBLE;
    if (report->status == STATUS_COUNTING || report->status == STATUS_UNCONFIRMED)
        return 0;
    return problem_set(problem, -EBUSY, "%s: %s", signal_status_name(report->status),
                       report->reason);
}

void meter_give_up(struct measurement *result, const char *reason) {
    result->count = NAN;
    snprintf(result->reason, sizeof(result->reason), "%s", reason);
}

static void add_row(struct reading *sum, const struct metrics *table, enum level level, int row,
                    const char *signal) {
    struct count count = level_count(table, level, row, signal);

    sum->total += count.total;
    sum->counted_seconds += count.counted_seconds;
    sum->enabled_seconds += level_seconds(table, level, row);
}

static int take_reading(struct probe *p, struct reading *ret, struct problem *problem) {
    const struct signal_definition *signal = &signal_definitions[p->signal];
    const struct metrics *table = p->meter->table;
    struct signal_report report;

    collector_sample(p->meter->collector);
    *ret = (struct reading){.at_ns = kernel_now(p->meter->kernel)};
    int r = meter_read(p->meter, problem);
    if (r < 0)
        return r;
    if (!signal_report_find(table, signal->name, is_shared(p) ? "" : p->microarch, &report))
        return problem_set(problem, -ENODEV, "the host's CPUs changed");
    r = meter_check_status(&report, p->result, problem);
    if (r < 0)
        return r;
    ret->is_unconfirmed = report.status == STATUS_UNCONFIRMED;
    snprintf(ret->group, sizeof(ret->group), "%s", report.group);

    /* A CPU's signal is counted on the job's CPU only, so that level has one row. */
    for (enum level level = LEVEL_CPU; level < LEVEL_COUNT; level++)
        for (size_t row = 0; row < level_block(table, level).n_rows; row++)
            if (level_definitions[level].scope == signal->scope)
                add_row(ret, table, level, (int)row, signal->name);
    return 0;
}

/* The growth of the signal while the job runs or, with `own_share` NULL, rests. */
static int observe(struct probe *p, double *own_share, struct measurement *ret,
                   struct problem *problem) {
    struct runner *runner = p->meter->runner;
    struct reading before, after;

    int r = take_reading(p, &before, problem);
    if (r < 0)
        return r;
    if (!own_share)
        runner->rest(runner, REST_NS);
    else if ((r = runner->run(runner, own_share)) < 0)
        return problem_set(problem, r, "the workload failed: %s", strerror(-r));
    r = take_reading(p, &after, problem);
    if (r < 0)
        return r;

    double coverage = (after.counted_seconds - before.counted_seconds) /
                      (after.enabled_seconds - before.enabled_seconds);
    double count = after.is_unconfirmed ? 0 : after.total - before.total;
    /* After a new plan, the counted seconds may be another group's. */
    if (!(coverage >= MIN_COVERAGE) || isnan(count) || strcmp(before.group, after.group) != 0)
        return problem_set(problem, -EBUSY,
                           "the counter ran for only part of the workload; stop other users of "
                           "the PMU, or pause a running memstall with SIGUSR1");
    ret->count = count;
    ret->nanoseconds = (double)(after.at_ns - before.at_ns);
    return 0;
}

static int subtract_background(struct probe *p, struct problem *problem) {
    struct measurement idle = {0};
    int r = observe(p, NULL, &idle, problem);

    if (r < 0)
        return r;
    double background = idle.count * p->result->nanoseconds / idle.nanoseconds;
    if (background > MAX_BACKGROUND * MAX(p->result->count, p->least))
        return problem_set(problem, -EBUSY,
                           "other work made too much of this traffic; try on a quieter host");
    p->result->count = MAX(0, p->result->count - background);
    return 0;
}

static int attempt(struct probe *p, struct problem *problem) {
    struct runner *runner = p->meter->runner;
    /* A job that visits another CPU leaves this one idle by design. */
    bool stays = p->job->kind != JOB_HOP && p->job->kind != JOB_HANDOVER;
    double own_share = 0;

    /* The first run warms the caches and the TLBs, and lets every series appear. */
    runner->run(runner, &own_share);
    runner->claim(runner, true);
    int r = observe(p, &own_share, p->result, problem);
    runner->claim(runner, false);
    if (r < 0)
        return r;
    if (stays && own_share < MIN_OWN_SHARE)
        return problem_set(problem, -EBUSY, METER_CPU_TAKEN, p->job->cpu);
    return is_shared(p) ? subtract_background(p, problem) : 0;
}

void meter_measure(struct meter *meter, const struct job *job, const char *microarch, int signal,
                   double least, struct measurement *ret) {
    struct probe probe = {meter, job, microarch, signal, least, ret};
    struct problem problem;

    *ret = (struct measurement){0};
    int r = aim(&probe, &problem);
    if (r >= 0)
        r = attempt(&probe, &problem);
    for (int i = 1; i < ATTEMPTS && r == -EBUSY; i++)
        r = attempt(&probe, &problem);
    if (r < 0)
        meter_give_up(ret, problem.text);
}
