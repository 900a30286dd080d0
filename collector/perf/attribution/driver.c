#include "collector/perf/attribution/driver.h"

#include "collector/perf/proc_stat.h"

static int reserve(struct driver *d, struct cgroup_series *series) {
    cgroup_view_inherit_totals(d->cgroups, series);
    struct totals *totals = series->totals;
    int r = totals_reserve(&totals, d->setup->index.size);
    series->totals = totals;
    return r;
}

int driver_reserve_root(struct driver *d) {
    struct cgroup_tree *tree = cgroup_view_tree(d->cgroups);
    return tree ? reserve(d, cgroup_tree_root(tree)) : 0;
}

struct totals *driver_root_totals(const struct driver *d) {
    return cgroup_tree_root(cgroup_view_tree(d->cgroups))->totals;
}

struct totals *driver_cgroup_totals(struct driver *d, struct cgroup_series *series) {
    return reserve(d, series) < 0 ? driver_root_totals(d) : series->totals;
}

static void note_rest(struct cpu_counters *cpu, const struct cpu_times *times) {
    uint64_t rest_ns = times->rest_ns + 1;
    if (cpu->last_rest_ns)
        cpu->busy_ns = (int64_t)cpu->period_ns - (int64_t)(rest_ns - cpu->last_rest_ns);
    cpu->last_rest_ns = rest_ns;
}

static void note_first_rest(struct cpu_counters *cpu, const struct cpu_times *times) {
    if (!cpu->last_rest_ns)
        note_rest(cpu, times);
}

void driver_start_cpus(struct driver *d) {
    OPEN_CPU_FOREACH (cpu, d->setup)
        if (!cpu->is_counting)
            cpu_counters_start(cpu, d->setup->kernel);
    proc_stat_read(d->setup, note_first_rest);
}

void driver_read_busy_times(struct driver *d) {
    COUNTING_CPU_FOREACH (cpu, d->setup)
        cpu->busy_ns = 0;
    if (proc_stat_read(d->setup, note_rest) < 0)
        COUNTING_CPU_FOREACH (cpu, d->setup)
            cpu->last_rest_ns = 0;
}
