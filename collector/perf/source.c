/* The perf source. It makes a plan for the host and the configuration, has monitor.c carry that
 * out, and plans again around whatever the kernel will not do. */
#include "collector/source.h"

#include "base/log.h"
#include "collector/perf/monitor.h"
#include "collector/perf/plan/plan.h"

/* However long the interval, hotplug and the hook's maps do not wait for it. */
#define LONGEST_PERIOD_NS (2 * NS_PER_S)

struct perf_source {
    struct catalog *catalog;
    struct limits *limits;
    struct monitor *monitor;
    const struct setup *setup;
    bool is_paused;
    bool plan_has_failed;   /* and is made again in each period */
    uint64_t period_end_ns; /* UINT64_MAX if that is the next sample */
    struct log_limit log_limit;

    /* The configuration's, as of the last start. */
    bool has_started;
    enum cgroup_mode mode;
    double overhead_budget;
    uint64_t interval_ns;
};

static void source_free(void *self) {
    struct perf_source *s = self;
    monitor_free(s->monitor);
    free(s->limits);
    catalog_free(s->catalog);
    free(s);
}

static void *create(struct kernel *kernel, struct cgroup_view *cgroups) {
    struct perf_source *s = calloc(1, sizeof(*s));
    if (!s)
        return NULL;
    if (!(s->limits = limits_new()) || !(s->monitor = monitor_new(kernel, cgroups, s->limits))) {
        source_free(s);
        return NULL;
    }
    s->setup = monitor_setup(s->monitor);
    return s;
}

static bool hotplug_has_happened(const struct setup *setup) {
    struct cpuset online;
    int r = kernel_read_cpus(setup->kernel, &online, "%s/devices/system/cpu/online",
                             setup->kernel->sysfs);
    return r >= 0 && memcmp(&online, &setup->host->online, sizeof(online)) != 0;
}

/* This and the next two return PLAN_AGAIN when the limits have changed. */
#define PLAN_AGAIN 1

static int note_failure(struct perf_source *s, size_t core_type, const struct group_set *set,
                        const struct open_failure *failure, int error, struct problem *problem) {
    bool is_hotplug = error == -ENODEV && hotplug_has_happened(s->setup);
    if (failure->group != NO_GROUP && !is_hotplug &&
        limits_note_failure(s->limits, s->setup, core_type, set, failure, error))
        return PLAN_AGAIN;
    return problem_set(problem, error, "cannot open the counters: %s", strerror(-error));
}

/* One CPU that fails does not keep the others closed. */
static int open_plan(struct perf_source *s, struct problem *problem) {
    const struct plan *plan = s->setup->plan;
    int result = 0;
    for (size_t t = 0; t < plan->n_core_types; t++)
        CPUSET_FOREACH (cpu, &plan->core_types[t].cpus) {
            struct open_failure failure = {.group = NO_GROUP};
            int r = monitor_open_cpu(s->monitor, t, cpu, &failure);
            if (r < 0)
                result = note_failure(s, t, &plan->core_types[t], &failure, r, problem);
            if (result == PLAN_AGAIN)
                return result;
        }
    struct open_failure failure = {.group = NO_GROUP};
    const struct group_set *set = NULL;
    int r = monitor_open_uncore(s->monitor, &set, &failure);
    return r < 0 ? note_failure(s, 0, set, &failure, r, problem) : result;
}

static int try_plan(struct perf_source *s, struct problem *problem) {
    const struct setup *setup = s->setup;
    _cleanup_(plan_freep) struct plan *plan = NULL;
    uint64_t spare_descriptors;
    int r = plan_build(setup->kernel, setup->host, s->catalog, setup->config,
                       limits_for_plan(s->limits, setup, s->is_paused), &plan, problem);
    if (r >= 0 && limits_probe_pmus(s->limits, setup, plan))
        return PLAN_AGAIN;
    if (r >= 0)
        r = plan_reserve_descriptors(setup->kernel, plan, &spare_descriptors, problem);
    if (r < 0)
        return r;
    r = monitor_set_plan(s->monitor, TAKE_PTR(plan), spare_descriptors, s->is_paused);
    return r < 0 ? problem_set(problem, r, "out of memory") : open_plan(s, problem);
}

/* After a failure the source is sound, but may count less. */
static int make_plan(struct perf_source *s, struct problem *problem) {
    int r = monitor_discover_host(s->monitor, problem);
    /* Each round tightens a limit, so this ends. */
    while (r >= 0 && (r = try_plan(s, problem)) == PLAN_AGAIN)
        ;
    s->plan_has_failed = r < 0;
    return r;
}

static void plan_again(struct perf_source *s) {
    struct problem problem;
    if (make_plan(s, &problem) < 0)
        log_limited(&s->log_limit, LOG_WARNING, "%s; trying again", problem.text);
    monitor_start(s->monitor);
}

/* Fails, with the cause and the remedy, if nothing is counted because it is not allowed. */
static int check_permitted(const struct perf_source *s, struct problem *problem) {
    const struct setup *setup = s->setup;
    int denial = 0;
    bool has_cpus = false;
    for (size_t t = 0; t < setup->plan->n_core_types; t++) {
        const struct group_set *set = &setup->plan->core_types[t];
        has_cpus |= cpuset_count(&set->cpus) > 0;
        for (size_t i = 0; i < setup->plan->n_signals; i++) {
            int error = limits_refusal(s->limits, t, i);
            if (set->formulas[i].status == STATUS_COUNTING && cpuset_count(&set->cpus) > 0)
                return 0;
            if (error == EACCES || error == EPERM || error == ENOSYS)
                denial = -error;
        }
    }
    bool skips_nohz = cpuset_count(&setup->host->nohz_full) && !setup->config->include_nohz_full;
    if (!has_cpus)
        return problem_set(problem, -EINVAL,
                           "cpus.exclude leaves no online CPU to count on%s; shorten that list",
                           skips_nohz ? " but nohz_full ones" : "");
    return denial ? host_explain_denial(setup->kernel, denial, problem) : 0;
}

static bool has_same_signals(const struct config *a, const struct config *b) {
    /* A reload reads the event tables again, so a name may now be another event. */
    if (a->n_custom > 0 && (a->event_tables || b->event_tables))
        return false;
    if (memcmp(a->signals, b->signals, sizeof(a->signals)) != 0 || a->minimal != b->minimal ||
        a->n_custom != b->n_custom || (a->minimal && a->max_counters != b->max_counters))
        return false;
    for (size_t i = 0; i < a->n_custom; i++)
        if (strcmp(a->custom[i].name, b->custom[i].name) != 0 ||
            strcmp(a->custom[i].event, b->custom[i].event) != 0)
            return false;
    return true;
}

static int configure(void *self, const struct config *config, struct problem *problem) {
    struct perf_source *s = self;
    bool has_other_signals = s->setup->config && !has_same_signals(s->setup->config, config);
    if (has_other_signals)
        limits_forget_signals(s->limits);
    monitor_set_config(s->monitor, config, has_other_signals);
    int r = s->catalog ? 0 : catalog_open(&s->catalog, problem);
    if (r >= 0)
        r = make_plan(s, problem);
    if (r >= 0)
        r = check_permitted(s, problem);
    s->plan_has_failed = r < 0;
    return r;
}

static void start(void *self) {
    struct perf_source *s = self;
    const struct config *config = s->setup->config;
    if (s->has_started &&
        (config->cgroups.mode != s->mode || config->cgroups.overhead_budget != s->overhead_budget))
        monitor_stop(s->monitor);
    if (config->interval_ns != s->interval_ns)
        s->period_end_ns = UINT64_MAX;
    s->has_started = true;
    s->mode = config->cgroups.mode;
    s->overhead_budget = config->cgroups.overhead_budget;
    s->interval_ns = config->interval_ns;

    if (!s->plan_has_failed)
        monitor_drop_unused_totals(s->monitor);
    monitor_retry_mode(s->monitor, true);
    monitor_start(s->monitor);
    monitor_update_statuses(s->monitor);
}

static void end_period(struct perf_source *s) {
    monitor_end_period(s->monitor);
    if (limits_note_starvation(s->limits, s->setup) || s->plan_has_failed ||
        monitor_needs_plan(s->monitor) || hotplug_has_happened(s->setup))
        plan_again(s);
    monitor_retry_mode(s->monitor, false);
    monitor_update_statuses(s->monitor);
}

static uint64_t deadline(const void *self) {
    const struct perf_source *s = self;
    uint64_t rotation_ns = monitor_rotation_deadline(s->monitor);
    return MIN(s->period_end_ns, rotation_ns);
}

/* A long interval is cut into equal periods. */
static void run(void *self, const struct tick *tick) {
    struct perf_source *s = self;
    if (tick->is_sample || tick->now_ns >= s->period_end_ns) {
        end_period(s);
        uint64_t left_ns = MAX(tick->next_sample_ns, tick->now_ns) - tick->now_ns;
        uint64_t n_periods = howmany(left_ns, LONGEST_PERIOD_NS);
        s->period_end_ns = n_periods > 1 ? tick->now_ns + left_ns / n_periods : UINT64_MAX;
    }
    monitor_rotate(s->monitor);
}

static void emit(const void *self, struct metrics *table) {
    monitor_emit(((const struct perf_source *)self)->monitor, table);
}

static void emit_health(const void *self, struct metrics *table) {
    monitor_emit_health(((const struct perf_source *)self)->monitor, table);
}

static void set_paused(void *self, bool paused) {
    struct perf_source *s = self;
    if (s->is_paused == paused)
        return;
    s->is_paused = paused;
    plan_again(s);
    monitor_update_statuses(s->monitor);
}

const struct source_ops perf_source = {
    .create = create,
    .free = source_free,
    .configure = configure,
    .start = start,
    .deadline = deadline,
    .run = run,
    .emit = emit,
    .emit_health = emit_health,
    .pause = set_paused,
};
