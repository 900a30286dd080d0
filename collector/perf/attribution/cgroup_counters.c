#include "collector/perf/attribution/cgroup_counters.h"

#include "config/config.h"

#define RETRY_NS (30 * NS_PER_S)

/* A cgroup takes a descriptor for each event on each CPU. With this budget, a large host has room
 * for as many cgroups as one of 16 CPUs. */
#define AUTO_DESCRIPTORS_PER_CPU 256U
#define LEAST_AUTO_DESCRIPTORS 4096U

struct cgroup_counters {
    struct driver *driver;
    struct leaf **leaves;
    size_t n_leaves;
    size_t room; /* for so many, within the budget of descriptors */
};

struct cgroup_counters *cgroup_counters_new(struct driver *driver) {
    struct cgroup_counters *c = calloc(1, sizeof(*c));
    if (c)
        c->driver = driver;
    return c;
}

static void close_leaf(const struct cgroup_counters *c, struct leaf *leaf) {
    for (size_t cpu = 0; cpu < c->driver->setup->n_cpus; cpu++)
        counters_free(TAKE_PTR(leaf->on_cpu[cpu]));
}

static void drop_leaf(struct cgroup_counters *c, size_t index) {
    close_leaf(c, c->leaves[index]);
    free(c->leaves[index]);
    c->leaves[index] = c->leaves[--c->n_leaves];
}

void cgroup_counters_free(struct cgroup_counters *c) {
    if (!c)
        return;
    while (c->n_leaves > 0)
        drop_leaf(c, 0);
    free(c->leaves);
    free(c);
}

size_t cgroup_counters_leaves(const struct cgroup_counters *c, struct leaf *const **ret) {
    *ret = c->leaves;
    return c->n_leaves;
}

void cgroup_counters_close_cpu(struct cgroup_counters *c, int cpu) {
    for (size_t i = 0; i < c->n_leaves; i++)
        counters_free(TAKE_PTR(c->leaves[i]->on_cpu[cpu]));
}

/* Since the last refresh, the path may have passed to a new cgroup, which is another leaf. */
static int open_cgroup(struct kernel *kernel, uint64_t id, const char *directory) {
    uint64_t id_now;
    int r = kernel->ops->inode(kernel, directory, &id_now);
    if (r < 0)
        return r;
    return id_now == id ? kernel->ops->open_directory(kernel, directory) : -ESTALE;
}

/* Opens the leaf on the CPUs where it is not open yet. The kernel does the multiplexing here. */
static int open_leaf(struct driver *d, struct leaf *leaf, const char *directory) {
    struct kernel *kernel = d->setup->kernel;
    int cgroup_fd = -1, r = 0;
    COUNTING_CPU_FOREACH (cpu, d->setup) {
        struct counters **counters = &leaf->on_cpu[cpu->cpu];
        if (r < 0 || *counters)
            continue;
        if (cgroup_fd < 0)
            r = cgroup_fd = open_cgroup(kernel, leaf->id, directory);
        if (r >= 0)
            r = counters_open(kernel, cpu->set, cpu->cpu, cgroup_fd, counters, NULL);
        for (size_t g = 0; r >= 0 && g < cpu->set->n_groups; g++)
            r = counters_enable(*counters, cpu->set, g, true);
    }
    if (cgroup_fd >= 0)
        kernel->ops->close(kernel, cgroup_fd);
    if (r < 0 && cgroup_fd >= 0)
        log_limited(&d->log_limit, LOG_WARNING, "cannot count %s, so its work goes to \"/\": %s%s",
                    directory, strerror(-r),
                    r == -ENOENT ? "; enable a controller in its parent's cgroup.subtree_control"
                                 : "");
    return r;
}

static struct leaf *find_leaf(const struct cgroup_counters *c, uint64_t id) {
    for (size_t i = 0; i < c->n_leaves; i++)
        if (c->leaves[i]->id == id)
            return c->leaves[i];
    return NULL;
}

static struct leaf *add_leaf(struct cgroup_counters *c, uint64_t id) {
    struct leaf **leaves = reallocarray(c->leaves, c->n_leaves + 1, sizeof(struct leaf *));
    if (!leaves)
        return NULL;
    c->leaves = leaves;
    struct leaf *leaf =
        calloc(1, sizeof(*leaf) + c->driver->setup->n_cpus * sizeof(struct counters *));
    if (!leaf)
        return NULL;
    leaf->id = id;
    leaf->cpu_ns = -1;
    leaves[c->n_leaves++] = leaf;
    return leaf;
}

/* A service that restarts runs for a while before its new cgroup has events. The kernel knows for
 * how long, but not on which core type. Returns whether that work can be estimated. */
static bool note_missed_time(struct driver *d, struct leaf *leaf) {
    int64_t missed_ns = cgroup_tree_take_missed_ns(cgroup_view_tree(d->cgroups), leaf->id);
    if (missed_ns < 0 || (missed_ns > 0 && d->setup->plan->n_core_types > 1))
        return false;
    leaf->missed_ns += (uint64_t)missed_ns;
    return true;
}

static void mark_wanted(void *context, uint64_t id, UNUSED const char *directory) {
    struct leaf *leaf = find_leaf(context, id);
    if (leaf)
        leaf->is_wanted = !leaf->needs_reopening;
}

static void count_cgroup(void *context, uint64_t id, const char *directory) {
    struct cgroup_counters *c = context;
    struct cgroup_tree *tree = cgroup_view_tree(c->driver->cgroups);
    struct kernel *kernel = c->driver->setup->kernel;
    struct leaf *leaf = find_leaf(c, id) ?: add_leaf(c, id);
    if (leaf && leaf->retry_ns && kernel_now(kernel) < leaf->retry_ns)
        return;
    bool is_open = leaf && open_leaf(c->driver, leaf, directory) >= 0;
    if (!is_open || !note_missed_time(c->driver, leaf))
        cgroup_tree_withhold(tree, id);
    if (!leaf)
        return;
    leaf->retry_ns = is_open ? 0 : kernel_now(kernel) + RETRY_NS;
    if (!is_open) {
        close_leaf(c, leaf);
        leaf->cpu_ns = -1;
    } else if (leaf->cpu_ns < 0) {
        leaf->cpu_ns = cgroup_tree_cpu_ns(tree, id) - (int64_t)leaf->missed_ns;
    }
}

static void update_room(struct cgroup_counters *c) {
    const struct setup *setup = c->driver->setup;
    uint64_t each = 0, n_cpus = 0;
    COUNTING_CPU_FOREACH (cpu, setup) {
        const int *fds;
        each += counters_fds(cpu->counters, &fds);
        n_cpus++;
    }
    uint64_t budget = setup->config->cgroups.max_descriptors;
    if (budget == MAX_DESCRIPTORS_AUTO)
        budget = MAX(n_cpus * AUTO_DESCRIPTORS_PER_CPU, LEAST_AUTO_DESCRIPTORS);
    /* A pause frees descriptors only for its length, so it does not change the room. */
    if (each > 0 && !setup->is_paused)
        c->room = MIN(budget, setup->spare_descriptors) / each;
}

static bool has_failed_leaf(const struct cgroup_counters *c) {
    uint64_t now_ns = kernel_now(c->driver->setup->kernel);
    for (size_t i = 0; i < c->n_leaves; i++) {
        const struct leaf *leaf = c->leaves[i];
        if (leaf->needs_reopening || (leaf->retry_ns && now_ns >= leaf->retry_ns))
            return true;
    }
    return false;
}

void cgroup_counters_update(struct cgroup_counters *c, bool always) {
    struct cgroup_tree *tree = cgroup_view_tree(c->driver->cgroups);
    update_room(c);
    if (!cgroup_tree_choose_leaves(tree, c->room) && !always && !has_failed_leaf(c))
        return;
    /* Closing comes first, so as to stay within the budget. */
    for (size_t i = 0; i < c->n_leaves; i++)
        c->leaves[i]->is_wanted = false;
    cgroup_tree_leaves(tree, mark_wanted, c);
    for (size_t i = c->n_leaves; i-- > 0;)
        if (!c->leaves[i]->is_wanted)
            drop_leaf(c, i);
    cgroup_tree_leaves(tree, count_cgroup, c);
}
