/* The driver of cgroups.mode perf, for hosts without BPF. The kernel's cgroup events include
 * descendants, so only cgroups that do not nest, the leaves, get them, and
 *
 *     "/" = all CPUs - all leaves                                                               */
#include "collector/perf/attribution/cgroup_counters.h"

#define SW_CGROUP_SWITCHES 11 /* headers before Linux 5.13 lack PERF_COUNT_SW_CGROUP_SWITCHES */
#define EXCESS_KEPT 0.95      /* from one period to the next */

/* One leaf's delta on one CPU. */
struct leaf_delta {
    struct leaf *leaf;
    size_t offset;
};

/* What "/" has been given too much of. CPUs and leaves are not read at the same instant, and both
 * are estimates, so their difference can be negative. */
struct root_excess {
    double ns, counts[PLAN_MAX_SIGNALS];
};

struct cgroup_events {
    struct driver driver;
    struct cgroup_counters *counters;
    struct root_excess excess[PLAN_MAX_CORE_TYPES];
    /* Of this period. */
    struct buffer leaf_deltas;
    double leaves_ns[PLAN_MAX_CORE_TYPES];
};

static int load(struct driver *d, UNUSED const struct cgroup_hierarchy *hierarchy,
                struct problem *problem) {
    struct cgroup_events *e = (struct cgroup_events *)d;
    e->counters = cgroup_counters_new(d);
    return e->counters ? 0 : problem_set(problem, -ENOMEM, "out of memory");
}

static void unload(struct driver *d) {
    struct cgroup_events *e = (struct cgroup_events *)d;
    cgroup_counters_free(TAKE_PTR(e->counters));
    memset(e->excess, 0, sizeof(e->excess));
}

static int start(struct driver *d, UNUSED struct problem *problem) {
    driver_start_cpus(d);
    cgroup_counters_update(((struct cgroup_events *)d)->counters, true);
    return 0;
}

static void stop_cpu(struct driver *d, struct cpu_counters *cpu, UNUSED bool is_closing) {
    struct cgroup_events *e = (struct cgroup_events *)d;
    cgroup_counters_close_cpu(e->counters, cpu->cpu);
    /* The next plan may have its signals in another order. */
    for (size_t t = 0; t < PLAN_MAX_CORE_TYPES; t++)
        memset(e->excess[t].counts, 0, sizeof(e->excess[t].counts));
}

/* Adds the leaf's delta. To `leaves`, for each signal, it adds the leaf's time, and its count
 * scaled to that time. */
static void read_leaf(struct cgroup_events *e, struct leaf *leaf, struct cpu_counters *cpu,
                      struct observation *leaves) {
    struct driver *d = &e->driver;
    struct reading reading;
    counters_read(leaf->on_cpu[cpu->cpu], cpu->set, &reading);
    leaf->needs_reopening |= reading.is_broken && !cpu->needs_reopening;
    /* A cgroup's events are enabled only while it runs, so this is its time on the CPU. Missed time
     * has no counts, and so is estimated. */
    uint64_t enabled_ns = reading.times[0].enabled_ns, ns = enabled_ns + leaf->missed_ns;
    leaf->missed_ns = 0;
    if (ns == 0)
        return;
    struct cgroup_series *series =
        cgroup_tree_resolve(cgroup_view_tree(d->cgroups), leaf->id, NULL, 0, ns);
    struct totals *totals = driver_cgroup_totals(d, series);
    if (totals == driver_root_totals(d))
        return;
    struct delta *delta = deltas_add(d->deltas, DELTA_OF_CGROUP_EVENTS, cpu);
    if (!delta)
        return;
    delta->cgroup = totals;
    delta->series = series;
    delta->ns = (double)ns;
    reading_set_counted_times(&reading, cpu->set, enabled_ns);
    cpu_counters_observe(cpu, reading.values, delta->observations);
    leaf->period_ns += delta->ns;
    const struct leaf_delta added = {leaf, deltas_offset(d->deltas, delta)};
    buffer_append(&e->leaf_deltas, &added, sizeof(added));
    for (size_t i = 0; i < cpu->n_signals; i++) {
        leaves[i].count += observed_rate(&delta->observations[i]) * (double)enabled_ns;
        leaves[i].counted_ns += delta->observations[i].counted_ns > 0 ? (double)enabled_ns : 0;
    }
}

/* The leaves' events are multiplexed with the CPU's own. So those lose time only while a leaf runs,
 * and see too much of idle: scaled as they are, a half-busy CPU's cycles can be half too low. This
 * gives the lost time the leaves' rate. */
static void correct_for_lost_time(const struct cpu_counters *cpu, const struct observation *leaves,
                                  struct observation *seen) {
    for (size_t i = 0; i < cpu->n_signals; i++) {
        const struct group_times *t = &cpu->reading.times[cpu->signals[i].formula->group];
        double lost_ns = MIN((double)t->enabled_ns - (double)t->running_ns, leaves[i].counted_ns);
        if (lost_ns > 0)
            seen[i].count = (seen[i].count + lost_ns * observed_rate(&leaves[i])) *
                            seen[i].counted_ns / (seen[i].counted_ns + lost_ns);
    }
}

/* The events' time runs from switch to switch. The scheduler also charges a task for waking an idle
 * CPU, and not for the time that a hypervisor takes. Its figure covers all CPUs, and on cgroup v1
 * it is that of another hierarchy's cgroup, which need not have the same tasks. */
static double read_cpu_share(struct driver *d, struct leaf *leaf, bool counts_every_cpu) {
    int64_t before_ns = leaf->cpu_ns;
    leaf->cpu_ns = cgroup_tree_cpu_ns(cgroup_view_tree(d->cgroups), leaf->id);
    double share = (double)(leaf->cpu_ns - before_ns) / leaf->period_ns;
    bool is_known = counts_every_cpu && before_ns >= 0 && leaf->cpu_ns >= before_ns;
    bool is_plausible = !cgroup_view_hierarchy(d->cgroups)->v1 || (share > 0.5 && share < 2);
    return is_known && is_plausible ? share : 1;
}

/* Gives the leaves' deltas the CPU time of cpu.stat. */
static void read_cpu_times(struct cgroup_events *e, bool counts_every_cpu) {
    struct leaf *const *leaves;
    for (size_t i = 0; i < cgroup_counters_leaves(e->counters, &leaves); i++) {
        if (leaves[i]->period_ns > 0)
            leaves[i]->cpu_share = read_cpu_share(&e->driver, leaves[i], counts_every_cpu);
        leaves[i]->period_ns = 0;
    }
    memset(e->leaves_ns, 0, sizeof(e->leaves_ns));
    const struct leaf_delta *added = (const void *)e->leaf_deltas.data;
    for (size_t i = 0; i < e->leaf_deltas.size / sizeof(*added); i++) {
        struct delta *delta = deltas_at(e->driver.deltas, added[i].offset);
        delta->cpu_offset_ns = delta->ns * (added[i].leaf->cpu_share - 1);
        e->leaves_ns[delta->cpu->core_type] += delta->ns + delta->cpu_offset_ns;
    }
    buffer_done(&e->leaf_deltas);
}

static void read_period(struct driver *d, UNUSED const struct cpuset *last) {
    struct cgroup_events *e = (struct cgroup_events *)d;
    struct leaf *const *leaves;
    size_t n_leaves = cgroup_counters_leaves(e->counters, &leaves), n_cpus = 0;
    COUNTING_CPU_FOREACH (cpu, d->setup) {
        struct observation of_leaves[PLAN_MAX_SIGNALS] = {0};
        cpu_counters_read(cpu, d->setup->kernel);
        for (size_t i = 0; i < n_leaves; i++)
            if (leaves[i]->on_cpu[cpu->cpu])
                read_leaf(e, leaves[i], cpu, of_leaves);
        struct delta *delta = deltas_add_period(d->deltas, cpu);
        if (delta)
            correct_for_lost_time(cpu, of_leaves, delta->observations);
        n_cpus++;
    }
    read_cpu_times(e, n_cpus == cpuset_count(&d->setup->host->online));
    driver_read_busy_times(d);
}

/* What to add to a total that must not fall. A negative `amount` is taken off later ones. */
static double without_excess(double *excess, double amount) {
    double net = amount - *excess;
    *excess = MAX(-net, 0);
    return MAX(net, 0);
}

static void give_root_the_rest(struct cgroup_events *e, size_t core_type) {
    struct totals *root = driver_root_totals(&e->driver);
    const struct cpu_counters *any = NULL;
    struct observation rest[PLAN_MAX_SIGNALS] = {0};
    double busy_ns = 0, period_ns = 0;
    COUNTING_CPU_FOREACH (cpu, e->driver.setup) {
        if (cpu->core_type != core_type)
            continue;
        any = cpu;
        busy_ns += (double)cpu->busy_ns;
        period_ns += (double)cpu->period_ns;
        for (size_t i = 0; i < cpu->n_signals + cpu->n_closed_signals; i++) {
            const struct cpu_signal *s = &cpu->signals[i];
            rest[i].count += s->added.count;
            rest[i].counted_ns += s->added.counted_ns;
            root->at[s->in_totals].is_withdrawn |= s->is_withdrawn;
            root->at[s->in_totals].is_measured |= cpu->totals->at[s->in_totals].is_measured;
        }
    }
    if (!any || period_ns <= 0)
        return;
    struct root_excess *excess = &e->excess[core_type];
    double ns = without_excess(&excess->ns, busy_ns - e->leaves_ns[core_type]);
    root->at[any->time_total].counted_ns += ns;
    for (size_t i = 0; i < any->n_signals + any->n_closed_signals; i++) {
        struct total *total = &root->at[any->signals[i].in_totals];
        total->count += without_excess(&excess->counts[i], rest[i].count);
        total->counted_ns += ns * rest[i].counted_ns / period_ns;
    }
}

/* The same difference on one CPU, which says in which cache "/" did its work. Here an excess fades,
 * or hours of a slight bias would hide a real rise for minutes. */
static void add_stay_of_root(struct driver *d, struct cpu_counters *cpu) {
    cpu->root_excess_ns = decay(cpu->root_excess_ns, EXCESS_KEPT);
    cpu->root_excess_fills = decay(cpu->root_excess_fills, EXCESS_KEPT);
    double leaves_ns = cpu->delta_ns - (double)cpu->period_ns;
    double fills =
        cpu->fills_signal == NO_FILLS_SIGNAL ? 0 : cpu->signals[cpu->fills_signal].added.count;
    deltas_add_stay(d->deltas, (struct stay){cgroup_tree_root(cgroup_view_tree(d->cgroups)), cpu,
                                             without_excess(&cpu->root_excess_ns,
                                                            (double)cpu->busy_ns - leaves_ns),
                                             without_excess(&cpu->root_excess_fills, fills)});
}

static void apply(struct driver *d) {
    struct cgroup_events *e = (struct cgroup_events *)d;
    deltas_apply(d->deltas);
    for (size_t t = 0; t < d->setup->plan->n_core_types; t++)
        give_root_the_rest(e, t);
    COUNTING_CPU_FOREACH (cpu, d->setup)
        add_stay_of_root(d, cpu);
    cgroup_counters_update(e->counters, false);
}

static bool counts_switches(const struct plan_event *event) {
    return event->type == PERF_TYPE_SOFTWARE &&
           (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES || event->config == SW_CGROUP_SWITCHES);
}

static void describe(const struct group_set *set, size_t signal, struct signal_report *report) {
    const struct formula *formula = &set->formulas[signal];
    for (size_t t = 0; formula->group >= 0 && t < formula->n_terms; t++) {
        if (!counts_switches(&set->groups[formula->group].events[formula->terms[t].event]))
            continue;
        report->fidelity = FIDELITY_APPROXIMATE;
        report->note = "In cgroup mode perf, a cgroup's count is of switches away from its tasks, "
                       "not to them. The CPUs' counts are exact.";
    }
}

static uint64_t folded(const struct driver *d) {
    const struct cgroup_counters *counters = ((const struct cgroup_events *)d)->counters;
    uint64_t live = cgroup_tree_count(cgroup_view_tree(d->cgroups)).live, counted = 0;
    struct leaf *const *leaves;
    for (size_t i = 0; i < cgroup_counters_leaves(counters, &leaves); i++)
        counted += !leaves[i]->retry_ns;
    return live - MIN(counted, live);
}

const struct driver_ops cgroup_events_driver = {
    CGROUP_MODE_PERF,
    "perf",
    sizeof(struct cgroup_events),
    .start = start,
    .read = read_period,
    .apply = apply,
    .load = load,
    .unload = unload,
    .stop_cpu = stop_cpu,
    .describe = describe,
    .folded = folded,
};
