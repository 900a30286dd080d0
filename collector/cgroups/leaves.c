#include "collector/cgroups/leaves.h"

#include "collector/cgroups/cpu_time.h"

/* Where no hierarchy keeps CPU time, a cgroup with tasks is taken to use a hundredth of a CPU. */
#define ASSUMED_SHARE 100

struct leaf_usage {
    struct series *series;
    size_t age_order;
    uint64_t new_cpu_ns; /* since the reading before */
    bool is_waiting, has_tasks;
};

/* What one choice works on. */
struct leaves {
    struct kernel *kernel;
    const struct cgroup_hierarchy *hierarchy;
    const struct mirror *mirror;
    struct series_set *set;
};

static bool qualifies(const struct node *node) {
    return node_series(node);
}

bool node_is_leaf(const struct node *node) {
    return qualifies(node) && !node_has_descendant(node, qualifies);
}

/* Counting an inner cgroup would count its descendants again, so its totals stand still. It keeps a
 * series from earlier only while it has no tasks of its own and no leaf needs the slot. Returns how
 * many keep theirs. */
static size_t drop_inner_series(struct leaves *l, size_t free_slots) {
    size_t n_kept = 0;
    MIRROR_FOREACH (node, l->mirror) {
        struct series *series = node_series(node);
        if (!series || node_is_leaf(node))
            continue;
        series_set_mark_hidden(l->set, series, false);
        series->reading = (struct cpu_reading){0};
        if (!node_is_exported(node))
            continue;
        if (n_kept < free_slots && !cgroup_has_own_tasks(l->kernel, l->hierarchy, series->path))
            n_kept++;
        else
            series_set_remove(l->set, series);
    }
    return n_kept;
}

/* Returns the CPU time since the last reading; 0 if that is unknown. */
static uint64_t read_cpu_time(struct leaves *l, struct series *series) {
    uint64_t cpu_ns, before_ns = series->reading.is_valid ? series->reading.ns : UINT64_MAX;
    series->reading.is_valid = cpu_time_read(l->kernel, l->hierarchy, series->path, &cpu_ns) >= 0;
    if (!series->reading.is_valid)
        return 0;
    series->reading.ns = cpu_ns;
    series->has_run |= cpu_ns > 0;
    return cpu_ns > before_ns ? cpu_ns - before_ns : 0;
}

/* Finds out how busy a leaf that is not counted is. */
static void measure(struct leaves *l, struct leaf_usage *leaf) {
    struct series *series = leaf->series;
    leaf->new_cpu_ns = read_cpu_time(l, series);
    /* Having tasks only matters for a slot that can be had without being busier than its holder. */
    bool may_get_slot = !series_set_is_full(l->set) || series_set_count(l->set).reserved > 0;
    if (leaf->new_cpu_ns > 0)
        leaf->has_tasks = true;
    else if (!series->reading.is_valid || may_get_slot)
        leaf->has_tasks = cgroup_has_tasks(l->kernel, l->hierarchy, series->path);

    uint64_t now_ns = mirror_now(l->mirror), usage_ns = leaf->new_cpu_ns;
    if (!series->reading.is_valid && leaf->has_tasks) {
        series->has_run = true;
        usage_ns = MIN(now_ns - series->usage.updated_ns, LEAVES_MAX_PAUSE_NS) / ASSUMED_SHARE;
    }
    series_add_usage(series, now_ns, usage_ns);
}

/* The busiest first. At the first reading, only the time since a cgroup was made is known. */
static int compare_usage(const void *a, const void *b) {
    const struct leaf_usage *x = a, *y = b;
    double p = series_rank(x->series), q = series_rank(y->series);
    if (p != q)
        return p > q ? -1 : 1;
    if (x->series->reading.ns != y->series->reading.ns)
        return x->series->reading.ns > y->series->reading.ns ? -1 : 1;
    return x->age_order < y->age_order ? -1 : 1;
}

static void admit_or_hide(struct leaves *l, const struct leaf_usage *leaf, bool is_short) {
    if (leaf->series->has_run)
        series_set_hide(l->set, leaf->series, leaf->new_cpu_ns);
    if ((leaf->has_tasks || !is_short) && series_set_admit(l->set, leaf->series))
        leaf->series->reading.is_valid = false;
}

static void admit_busiest(struct leaves *l, struct leaf_usage *all, size_t n, bool is_short) {
    for (struct leaf_usage *leaf = all; leaf < all + n; leaf++) {
        leaf->is_waiting = leaf->series->state != SERIES_LIVE;
        if (leaf->is_waiting && (is_short || leaf->series->reading.is_valid))
            measure(l, leaf);
    }
    qsort(all, n, sizeof(*all), compare_usage);
    for (struct leaf_usage *leaf = all; leaf < all + n; leaf++)
        if (leaf->is_waiting)
            admit_or_hide(l, leaf, is_short);

    /* The hidden time of a leaf that has just been evicted starts now. */
    for (struct leaf_usage *leaf = all; leaf < all + n; leaf++)
        if (leaf->series->state != SERIES_LIVE && !leaf->series->reading.is_valid &&
            leaf->series->evicted_ns == mirror_now(l->mirror))
            read_cpu_time(l, leaf->series);
}

bool leaves_choose(struct kernel *kernel, const struct cgroup_hierarchy *hierarchy,
                   const struct mirror *mirror, struct series_set *set, size_t room,
                   size_t max_count) {
    struct leaves l = {kernel, hierarchy, mirror, set};
    size_t n = 0;
    MIRROR_FOREACH (node, mirror)
        n += node_is_leaf(node);
    size_t n_inner = drop_inner_series(&l, room - MIN(n + series_set_count(set).reserved, room));
    series_set_limit(set, mirror_now(mirror), room);

    _cleanup_free_ struct leaf_usage *all = calloc(n + 1, sizeof(*all));
    if (!all)
        return false;
    n = 0;
    MIRROR_FOREACH (node, mirror)
        if (node_is_leaf(node)) {
            all[n] = (struct leaf_usage){node_series(node), .age_order = n};
            n++;
        }
    struct series_counts counts = series_set_count(set);
    admit_busiest(&l, all, n, n + counts.reserved > counts.slots || counts.lingering > max_count);
    return n_inner == 0 && series_set_count(set).live == n;
}
