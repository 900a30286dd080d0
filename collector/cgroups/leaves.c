/* Choosing the cgroups that the kernel's cgroup events count. Those that have events report their
 * own CPU time; how busy the others are is read from their files, and only while room is short. */
#include <errno.h>

#include "collector/cgroups/cpu_time.h"
#include "collector/cgroups/tree.h"

/* Reading the files takes about a two-hundredth of a CPU, within these bounds on the pause. */
#define PAUSE_FACTOR 200
#define MIN_PAUSE_NS NS_PER_S
#define MAX_PAUSE_NS (5 * NS_PER_S)

/* Where no hierarchy keeps CPU time, a cgroup with tasks is taken to use a hundredth of a CPU. */
#define ASSUMED_SHARE 100

struct waiting_leaf {
    struct node *node;
    size_t age_order;
    uint64_t new_cpu_ns; /* since its last reading */
    bool has_tasks;
};

/* Returns the number of leaves. */
static size_t mark_inner_nodes(struct cgroup_tree *t) {
    struct node *root = t->mirror.root;
    size_t n_leaves = 0;
    for (struct node *node = node_younger(root); node; node = node_younger(node))
        node->has_series_below = false;
    for (struct node *node = OWNER(t->mirror.live.last, struct node, by_age); node != root;
         node = node_older(node)) {
        n_leaves += node->series && !node->has_series_below;
        node->parent->has_series_below |= node->series || node->has_series_below;
    }
    return n_leaves;
}

/* Events on an inner node would count its descendants again, so its counters stand still. It keeps
 * a series that it has from earlier only while that is true, and no leaf wants the slot. Returns
 * how many do. */
static size_t drop_inner_series(struct cgroup_tree *t, size_t spare_slots) {
    size_t n_kept = 0;
    for (struct node *node = node_younger(t->mirror.root); node; node = node_younger(node)) {
        if (!node->series || !node->has_series_below)
            continue;
        series_set_mark_hidden(&t->set, node->series, false);
        node->has_cpu_reading = false;
        if (!node_is_exported(node))
            continue;
        if (n_kept < spare_slots &&
            !cgroup_has_own_tasks(t->mirror.kernel, &t->hierarchy, node->series->public.path))
            n_kept++;
        else
            series_set_remove(&t->set, node->series);
    }
    return n_kept;
}

static bool is_waiting(const struct node *node) {
    return node->series && !node->has_series_below && !node_is_exported(node);
}

/* Returns the CPU time that a leaf without events has used since its last reading. */
static uint64_t read_new_cpu_time(struct cgroup_tree *t, struct node *node) {
    uint64_t cpu_ns;
    if (cpu_time_read(t->mirror.kernel, &t->hierarchy, node->series->public.path, &cpu_ns) < 0) {
        node->has_cpu_reading = false;
        return 0;
    }
    bool has_grown = node->has_cpu_reading && cpu_ns > node->cpu_reading_ns;
    uint64_t new_ns = has_grown ? cpu_ns - node->cpu_reading_ns : 0;
    node->has_cpu_reading = true;
    node->cpu_reading_ns = cpu_ns;
    node->series->has_run |= cpu_ns > 0;
    return new_ns;
}

void leaves_forget_readings(struct cgroup_tree *t) {
    for (struct node *node = t->mirror.root; node; node = node_younger(node))
        node->has_cpu_reading = node->resumed = false;
}

static void measure(struct cgroup_tree *t, struct waiting_leaf *leaf) {
    struct series *series = leaf->node->series;
    uint64_t usage_ns = leaf->new_cpu_ns = read_new_cpu_time(t, leaf->node);
    /* This only matters for a slot that can be had without being busier than its holder. */
    bool may_get_slot = !slots_are_full(&t->slots) || t->set.reserved.size > 0;
    if (leaf->new_cpu_ns > 0)
        leaf->has_tasks = true;
    else if (!leaf->node->has_cpu_reading || may_get_slot)
        leaf->has_tasks = cgroup_has_tasks(t->mirror.kernel, &t->hierarchy, series->public.path);
    if (!leaf->node->has_cpu_reading && leaf->has_tasks) {
        series->has_run = true;
        usage_ns = MIN(t->mirror.now_ns - series->usage.updated_ns, MAX_PAUSE_NS) / ASSUMED_SHARE;
    }
    cpu_usage_add(&series->usage, t->mirror.now_ns, usage_ns);
}

/* The busiest first. At the first reading, only the time since a cgroup was made is known. */
static int compare_leaves(const void *a, const void *b) {
    const struct waiting_leaf *x = a, *y = b;
    double p = cpu_usage_rank(&x->node->series->usage), q = cpu_usage_rank(&y->node->series->usage);
    if (p != q)
        return p > q ? -1 : 1;
    if (x->node->cpu_reading_ns != y->node->cpu_reading_ns)
        return x->node->cpu_reading_ns > y->node->cpu_reading_ns ? -1 : 1;
    return x->age_order < y->age_order ? -1 : 1;
}

static void admit_or_hide(struct cgroup_tree *t, const struct waiting_leaf *leaf, bool is_short) {
    struct series *series = leaf->node->series;
    if (series->has_run)
        slots_hide(&t->slots, series, leaf->new_cpu_ns);
    if ((leaf->has_tasks || !is_short) && slots_admit(&t->slots, series))
        leaf->node->has_cpu_reading = false;
}

static int admit_busiest(struct cgroup_tree *t, size_t n_leaves) {
    _cleanup_free_ struct waiting_leaf *leaves = calloc(n_leaves + 1, sizeof(*leaves));
    if (!leaves)
        return -ENOMEM;
    bool is_short = n_leaves + t->set.reserved.size > t->slots.count ||
                    t->set.lingering.size > t->slots.max_count;
    size_t n = 0;
    for (struct node *node = node_younger(t->mirror.root); node; node = node_younger(node))
        if (is_waiting(node)) {
            leaves[n] = (struct waiting_leaf){node, n};
            if (is_short || node->has_cpu_reading)
                measure(t, &leaves[n]);
            n++;
        }
    qsort(leaves, n, sizeof(*leaves), compare_leaves);
    for (size_t i = 0; i < n; i++)
        admit_or_hide(t, &leaves[i], is_short);
    return 0;
}

/* The hidden time of a leaf that has just lost its events starts now. */
static void read_evicted(struct cgroup_tree *t) {
    for (struct node *node = node_younger(t->mirror.root); node; node = node_younger(node))
        if (is_waiting(node) && !node->has_cpu_reading &&
            node->series->evicted_ns == t->mirror.now_ns)
            read_new_cpu_time(t, node);
}

bool cgroup_tree_choose_leaves(struct cgroup_tree *t, size_t room) {
    uint64_t start_ns = kernel_now(t->mirror.kernel);
    room = MIN(room, t->config->max_count);
    if (t->generation == t->chosen_generation && start_ns < t->next_choice_ns &&
        room == t->slots.count)
        return false;
    size_t n_leaves = mark_inner_nodes(t);
    size_t n_inner = drop_inner_series(t, room - MIN(n_leaves + t->set.reserved.size, room));
    slots_begin(&t->slots, t->mirror.now_ns);
    slots_limit(&t->slots, room, t->config->max_count);
    int r = admit_busiest(t, n_leaves);
    read_evicted(t);

    uint64_t pause_ns = (kernel_now(t->mirror.kernel) - start_ns) * PAUSE_FACTOR;
    bool is_final = r >= 0 && n_inner == 0 && series_set_live(&t->set) == n_leaves;
    t->chosen_generation = t->generation;
    t->next_choice_ns =
        is_final ? UINT64_MAX : start_ns + MIN(MAX(pause_ns, MIN_PAUSE_NS), MAX_PAUSE_NS);
    return true;
}

void cgroup_tree_leaves(struct cgroup_tree *t,
                        void (*fn)(void *context, uint64_t id, const char *directory),
                        void *context) {
    for (struct node *node = node_younger(t->mirror.root); node; node = node_younger(node)) {
        if (!node_is_exported(node) || node->has_series_below)
            continue;
        char directory[PATH_MAX];
        mirror_path(&t->mirror, node, directory);
        fn(context, node->by_id.key, directory);
    }
}

int64_t cgroup_tree_cpu_ns(struct cgroup_tree *t, uint64_t id) {
    const struct node *node = mirror_find(&t->mirror, id);
    uint64_t cpu_ns;
    /* The path of a cgroup that has been removed may be another's by now. */
    if (!node || node->removed || !node->series)
        return -ENOENT;
    int r = cpu_time_read(t->mirror.kernel, &t->hierarchy, node->series->public.path, &cpu_ns);
    return r < 0 ? r : (int64_t)cpu_ns;
}

int64_t cgroup_tree_take_missed_ns(struct cgroup_tree *t, uint64_t id) {
    struct node *node = mirror_find(&t->mirror, id);
    if (!node || !node->resumed || node->found_ns != t->mirror.now_ns)
        return 0;
    node->resumed = false;
    return cgroup_tree_cpu_ns(t, id);
}

void cgroup_tree_withhold(struct cgroup_tree *t, uint64_t id) {
    struct node *node = mirror_find(&t->mirror, id);
    if (node && node->series)
        tree_withhold(t, node->series);
}
