#include "collector/perf/attribution/attribution.h"

/* After a mode has been refused, the wait until the next try doubles from the first to the last. */
#define FIRST_RETRY_WAIT_NS (5 * NS_PER_S)
#define LAST_RETRY_WAIT_NS (600 * NS_PER_S)

extern const struct driver_ops bpf_driver, cgroup_events_driver, none_driver;

static const struct driver_ops *const driver_ops[] = {
    [CGROUP_MODE_BPF] = &bpf_driver,
    [CGROUP_MODE_PERF] = &cgroup_events_driver,
    [CGROUP_MODE_OFF] = &none_driver,
};

#define DRIVER_FOREACH(mode)                                                                       \
    for (enum cgroup_mode mode = CGROUP_MODE_BPF; (mode) <= CGROUP_MODE_OFF; (mode)++)

struct attribution {
    const struct setup *setup;
    struct cgroup_view *cgroups;
    struct driver *drivers[ARRAY_SIZE(driver_ops)];
    struct driver *in_use; /* NULL while stopped */
    struct driver *loaded; /* and not yet in use; `hierarchy` is the one that it follows */
    struct cgroup_hierarchy hierarchy;
    uint64_t retry_ns, retry_wait_ns;
};

struct attribution *attribution_new(const struct setup *setup, struct cgroup_view *cgroups,
                                    struct deltas *deltas) {
    struct attribution *a = calloc(1, sizeof(*a));
    if (!a)
        return NULL;
    a->setup = setup;
    a->cgroups = cgroups;
    DRIVER_FOREACH (mode) {
        if (!(a->drivers[mode] = calloc(1, driver_ops[mode]->size))) {
            attribution_free(a);
            return NULL;
        }
        *a->drivers[mode] = (struct driver){driver_ops[mode], setup, cgroups, deltas};
    }
    return a;
}

static void unload(struct driver *d) {
    if (d && d->ops->unload)
        d->ops->unload(d);
}

void attribution_free(struct attribution *a) {
    if (!a)
        return;
    unload(a->in_use);
    DRIVER_FOREACH (mode) {
        if (a->drivers[mode] && driver_ops[mode]->done)
            driver_ops[mode]->done(a->drivers[mode]);
        free(a->drivers[mode]);
    }
    free(a);
}

struct driver *attribution_driver(const struct attribution *a) {
    return a->in_use ? a->in_use : a->drivers[CGROUP_MODE_OFF];
}

static enum cgroup_mode configured_mode(const struct attribution *a) {
    enum cgroup_mode mode = a->setup->config->cgroups.mode;
    return mode == CGROUP_MODE_AUTO ? CGROUP_MODE_BPF : mode;
}

bool attribution_is_as_configured(const struct attribution *a) {
    return a->in_use == a->drivers[configured_mode(a)];
}

static int load(struct attribution *a, enum cgroup_mode mode, struct problem *problem) {
    struct driver *d = a->drivers[mode];
    int r = cgroup_hierarchy_find(
        a->setup->kernel, mode == CGROUP_MODE_PERF ? CGROUP_FOR_PERF_EVENTS : CGROUP_FOR_WORKLOADS,
        &a->hierarchy, problem);
    if (r >= 0 && d->ops->load)
        r = d->ops->load(d, &a->hierarchy, problem);
    a->loaded = r < 0 ? NULL : d;
    return r;
}

static int use_mode(struct attribution *a, enum cgroup_mode mode, struct problem *problem) {
    if (mode == CGROUP_MODE_OFF) {
        a->in_use = a->drivers[mode];
        return cgroup_view_follow(a->cgroups, NULL);
    }
    int r = a->loaded ? 0 : load(a, mode, problem);
    if (r < 0)
        return r;
    struct driver *d = TAKE_PTR(a->loaded);
    r = cgroup_view_follow(a->cgroups, &a->hierarchy);
    if (r >= 0)
        r = driver_reserve_root(d);
    if (r < 0) {
        unload(d);
        return problem_set(problem, r, "cannot read %s: %s", a->hierarchy.mount, strerror(-r));
    }
    a->in_use = d;
    return 0;
}

static void put_off_retry(struct attribution *a) {
    a->retry_wait_ns = MIN(MAX(2 * a->retry_wait_ns, FIRST_RETRY_WAIT_NS), LAST_RETRY_WAIT_NS);
    a->retry_ns = kernel_now(a->setup->kernel) + a->retry_wait_ns;
}

/* `problem` says why the configured mode cannot be had. */
static void use_lesser_mode(struct attribution *a, const struct problem *problem) {
    put_off_retry(a);
    if (a->setup->config->cgroups.mode == CGROUP_MODE_AUTO &&
        use_mode(a, CGROUP_MODE_PERF, NULL) >= 0) {
        log_warning("counting cgroups with the kernel's cgroup events, which cost more. %s",
                    problem->text);
        return;
    }
    use_mode(a, CGROUP_MODE_OFF, NULL);
    log_warning("counting per CPU only, not per cgroup: %s", problem->text);
}

static int start_driver(struct attribution *a, struct problem *problem) {
    struct cgroup_tree *tree = cgroup_view_tree(a->cgroups);
    if (tree)
        cgroup_tree_set_mode(tree, a->in_use->ops->mode == CGROUP_MODE_PERF ? CGROUP_TREE_LEAVES
                                                                            : CGROUP_TREE_ALL);
    return a->in_use->ops->start(a->in_use, problem);
}

int attribution_start(struct attribution *a, struct problem *problem) {
    if (!a->in_use && use_mode(a, configured_mode(a), problem) < 0)
        use_lesser_mode(a, problem);
    int r = start_driver(a, problem);
    if (r >= 0 && attribution_is_as_configured(a))
        a->retry_wait_ns = 0;
    return r;
}

void attribution_start_lesser(struct attribution *a, const struct problem *problem) {
    use_lesser_mode(a, problem);
    start_driver(a, NULL); /* only the BPF driver can fail to start */
}

void attribution_stop_cpu(struct attribution *a, struct cpu_counters *cpu, bool is_closing) {
    if (a->in_use && a->in_use->ops->stop_cpu)
        a->in_use->ops->stop_cpu(a->in_use, cpu, is_closing);
    cpu->is_counting = false;
}

void attribution_stop(struct attribution *a) {
    COUNTING_CPU_FOREACH (cpu, a->setup)
        attribution_stop_cpu(a, cpu, false);
    unload(TAKE_PTR(a->in_use));
}

bool attribution_try_configured(struct attribution *a, bool at_once) {
    if (!a->in_use || attribution_is_as_configured(a) ||
        (!at_once && kernel_now(a->setup->kernel) < a->retry_ns))
        return false;
    if (load(a, configured_mode(a), NULL) < 0)
        put_off_retry(a);
    return a->loaded;
}

void attribution_emit_health(const struct attribution *a, struct metrics *table) {
    const struct cgroup_tree *tree = cgroup_view_tree(a->cgroups);
    const struct driver *d = attribution_driver(a);
    double overhead_seconds = 0, overflow_seconds = 0;
    struct cgroup_counts counts = tree ? cgroup_tree_count(tree) : (struct cgroup_counts){0};
    DRIVER_FOREACH (mode) {
        overhead_seconds += a->drivers[mode]->overhead_seconds;
        overflow_seconds += a->drivers[mode]->overflow_seconds;
    }
    if (d->ops->folded)
        counts.folded = d->ops->folded(d);
    metrics_add_value(table, "memstall_attribution_seconds_total", METRIC_COUNTER, overhead_seconds,
                      "Time that all CPUs spent charging counts to cgroups.");
    metrics_add_value(table, "memstall_attribution_overflow_seconds_total", METRIC_COUNTER,
                      overflow_seconds,
                      "CPU time whose cgroup could not be recorded because the BPF map was full.");
    metrics_add_value(table, "memstall_cgroups_folded", METRIC_GAUGE, counts.folded,
                      "Live cgroups whose work is counted in an ancestor.");
    metrics_add_value(table, "memstall_cgroups_hidden", METRIC_GAUGE, counts.hidden,
                      "Cgroups that have run and qualify for a series, but found no room for one.");
    metrics_add_value(table, "memstall_cgroups_hidden_cpu_seconds_total", METRIC_COUNTER,
                      cgroup_view_hidden_seconds(a->cgroups),
                      "CPU time of the cgroups that found no room for a series.");
    metrics_add_value(table, "memstall_cgroup_view_partial", METRIC_GAUGE,
                      tree && cgroup_view_hierarchy(a->cgroups)->partial,
                      "1 if only a part of the host's cgroup tree is visible.");
    metrics_add_value(table, "memstall_cgroup_mode_degraded", METRIC_GAUGE,
                      a->in_use && !attribution_is_as_configured(a),
                      "1 if the configured cgroup mode was refused, and a lesser one is in use.");
}
