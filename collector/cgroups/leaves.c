#include "collector/cgroups/leaves.h"

#include <errno.h>

#include "collector/cgroups/cpu_time.h"

/* Reading the files takes about a two-hundredth of a CPU, within these bounds on the pause. */
#define PAUSE_FACTOR 200
#define MIN_PAUSE_NS NS_PER_S
#define MAX_PAUSE_NS (5 * NS_PER_S)

/* Where no hierarchy keeps CPU time, a cgroup with tasks is taken to use a hundredth of a CPU. */
#define ASSUMED_SHARE 100

struct leaf_usage {
    uint64_t id;
    bool has_reading;
    uint64_t reading_ns; /* its CPU time, as last read from its files */

    /* These hold during one choice only. */
    struct series *series;
    size_t age_order;
    uint64_t new_cpu_ns; /* since the reading before */
    bool is_waiting, has_tasks;
};

struct leaves {
    struct kernel *kernel;
    const struct cgroup_hierarchy *hierarchy;
    const struct mirror *mirror;
    const struct selection *selection;
    struct series_set *set;
    struct slots *slots;

    struct leaf_usage *all; /* those of the last choice, sorted by id */
    size_t n;
    uint64_t chosen_generation, next_choice_ns;
};

struct leaves *leaves_new(struct kernel *kernel, const struct cgroup_hierarchy *hierarchy,
                          const struct mirror *mirror, const struct selection *selection,
                          struct series_set *set, struct slots *slots) {
    struct leaves *l = malloc(sizeof(*l));
    if (l)
        *l = (struct leaves){kernel, hierarchy, mirror, selection, set, slots};
    return l;
}

void leaves_free(struct leaves *l) {
    if (l)
        free(l->all);
    free(l);
}

void leaves_reset(struct leaves *l, bool forget_readings) {
    l->next_choice_ns = 0;
    for (size_t i = 0; forget_readings && i < l->n; i++)
        l->all[i].has_reading = false;
}

static bool qualifies(const struct node *node) {
    return node_series(node);
}

bool node_is_leaf(const struct node *node) {
    return qualifies(node) && !node_has_descendant(node, qualifies);
}

static int compare_ids(const void *a, const void *b) {
    const struct leaf_usage *x = a, *y = b;
    return (x->id > y->id) - (x->id < y->id);
}

/* Lists the leaves anew, each with the reading that it had. */
static int list_leaves(struct leaves *l) {
    struct leaf_usage *all = calloc(selection_count(l->selection) + 1, sizeof(*all));
    if (!all)
        return -ENOMEM;
    size_t n = 0;
    MIRROR_FOREACH (node, l->mirror) {
        if (!node_is_leaf(node))
            continue;
        struct leaf_usage leaf = {node->by_id.key, .series = node_series(node), .age_order = n};
        const struct leaf_usage *old =
            l->n ? bsearch(&leaf, l->all, l->n, sizeof(leaf), compare_ids) : NULL;
        if (old) {
            leaf.has_reading = old->has_reading;
            leaf.reading_ns = old->reading_ns;
        }
        all[n++] = leaf;
    }
    free(l->all);
    l->all = all;
    l->n = n;
    return 0;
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
        if (!node_is_exported(node))
            continue;
        if (n_kept < free_slots && !cgroup_has_own_tasks(l->kernel, l->hierarchy, series->path))
            n_kept++;
        else
            series_set_remove(l->set, series);
    }
    return n_kept;
}

static void read_cpu_time(struct leaves *l, struct leaf_usage *leaf) {
    uint64_t cpu_ns;
    bool had_reading = leaf->has_reading;
    leaf->has_reading = cpu_time_read(l->kernel, l->hierarchy, leaf->series->path, &cpu_ns) >= 0;
    if (!leaf->has_reading)
        return;
    leaf->new_cpu_ns = had_reading && cpu_ns > leaf->reading_ns ? cpu_ns - leaf->reading_ns : 0;
    leaf->reading_ns = cpu_ns;
    leaf->series->has_run |= cpu_ns > 0;
}

/* Finds out how busy a leaf that is not counted is. */
static void measure(struct leaves *l, struct leaf_usage *leaf) {
    struct series *series = leaf->series;
    read_cpu_time(l, leaf);
    /* Having tasks only matters for a slot that can be had without being busier than its holder. */
    bool may_get_slot = !slots_are_full(l->slots) || series_set_count(l->set).reserved > 0;
    if (leaf->new_cpu_ns > 0)
        leaf->has_tasks = true;
    else if (!leaf->has_reading || may_get_slot)
        leaf->has_tasks = cgroup_has_tasks(l->kernel, l->hierarchy, series->path);

    uint64_t now_ns = mirror_now(l->mirror), usage_ns = leaf->new_cpu_ns;
    if (!leaf->has_reading && leaf->has_tasks) {
        series->has_run = true;
        usage_ns = MIN(now_ns - series->usage.updated_ns, MAX_PAUSE_NS) / ASSUMED_SHARE;
    }
    cpu_usage_add(&series->usage, now_ns, usage_ns);
}

/* The busiest first. At the first reading, only the time since a cgroup was made is known. */
static int compare_usage(const void *a, const void *b) {
    const struct leaf_usage *x = a, *y = b;
    double p = cpu_usage_rank(&x->series->usage), q = cpu_usage_rank(&y->series->usage);
    if (p != q)
        return p > q ? -1 : 1;
    if (x->reading_ns != y->reading_ns)
        return x->reading_ns > y->reading_ns ? -1 : 1;
    return x->age_order < y->age_order ? -1 : 1;
}

static void admit_or_hide(struct leaves *l, struct leaf_usage *leaf, bool is_short) {
    if (leaf->series->has_run)
        slots_hide(l->slots, leaf->series, leaf->new_cpu_ns);
    if ((leaf->has_tasks || !is_short) && slots_admit(l->slots, leaf->series))
        leaf->has_reading = false;
}

static void admit_busiest(struct leaves *l, size_t max_count) {
    struct series_counts counts = series_set_count(l->set);
    bool is_short = l->n + counts.reserved > slots_count(l->slots) || counts.lingering > max_count;
    for (struct leaf_usage *leaf = l->all; leaf < l->all + l->n; leaf++) {
        leaf->is_waiting = leaf->series->state != SERIES_LIVE;
        if (leaf->is_waiting && (is_short || leaf->has_reading))
            measure(l, leaf);
    }
    qsort(l->all, l->n, sizeof(*l->all), compare_usage);
    for (struct leaf_usage *leaf = l->all; leaf < l->all + l->n; leaf++)
        if (leaf->is_waiting)
            admit_or_hide(l, leaf, is_short);
    qsort(l->all, l->n, sizeof(*l->all), compare_ids);
}

/* The hidden time of a leaf that has just been evicted starts now. */
static void read_evicted(struct leaves *l) {
    for (struct leaf_usage *leaf = l->all; leaf < l->all + l->n; leaf++)
        if (leaf->series->state != SERIES_LIVE && !leaf->has_reading &&
            leaf->series->evicted_ns == mirror_now(l->mirror))
            read_cpu_time(l, leaf);
}

/* Returns whether every leaf, and nothing else, is exported now. */
static bool choose(struct leaves *l, size_t room, size_t max_count) {
    size_t n_leaves = 0;
    MIRROR_FOREACH (node, l->mirror)
        n_leaves += node_is_leaf(node);
    size_t n_inner =
        drop_inner_series(l, room - MIN(n_leaves + series_set_count(l->set).reserved, room));
    slots_begin(l->slots, mirror_now(l->mirror));
    slots_limit(l->slots, room);
    if (list_leaves(l) < 0)
        return false;
    admit_busiest(l, max_count);
    read_evicted(l);
    return n_inner == 0 && series_set_count(l->set).live == n_leaves;
}

bool leaves_choose(struct leaves *l, size_t room, size_t max_count) {
    uint64_t start_ns = kernel_now(l->kernel), generation = selection_generation(l->selection);
    room = MIN(room, max_count);
    if (generation == l->chosen_generation && start_ns < l->next_choice_ns &&
        room == slots_count(l->slots))
        return false;
    bool is_final = choose(l, room, max_count);
    uint64_t pause_ns = (kernel_now(l->kernel) - start_ns) * PAUSE_FACTOR;
    l->chosen_generation = generation;
    l->next_choice_ns =
        is_final ? UINT64_MAX : start_ns + MIN(MAX(pause_ns, MIN_PAUSE_NS), MAX_PAUSE_NS);
    return true;
}
