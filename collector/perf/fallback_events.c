/* Keeps the kernel's cgroup events open on the cgroups that the tree chooses. */
#include <errno.h>
#include <string.h>

#include "collector/perf/fallback_state.h"
#include "config/cgroups_section.h"

#define RETRY_NS (30 * NS_PER_S)

/* A cgroup takes a descriptor for each event on each CPU. With this budget, a large host has room
 * for as many cgroups as one of 16 CPUs. */
#define AUTO_DESCRIPTORS_PER_CPU 256U
#define LEAST_AUTO_DESCRIPTORS 4096U

int fallback_new(struct sampler *s) {
    s->fallback = calloc(1, sizeof(*s->fallback));
    if (!s->fallback)
        return -ENOMEM;
    s->fallback->n_cpus = s->n_stations;
    return 0;
}

static void close_leaf(const struct fallback *f, struct leaf *leaf) {
    for (size_t cpu = 0; cpu < f->n_cpus; cpu++)
        counters_free(TAKE_PTR(leaf->on_cpu[cpu]));
}

static void drop_leaf(struct fallback *f, size_t index) {
    close_leaf(f, f->leaves[index]);
    free(f->leaves[index]);
    f->leaves[index] = f->leaves[--f->n_leaves];
}

void fallback_free(struct fallback *f) {
    if (!f)
        return;
    while (f->n_leaves > 0)
        drop_leaf(f, 0);
    free(f->leaves);
    buffer_done(&f->works);
    free(f);
}

uint64_t fallback_folded(const struct sampler *s) {
    uint64_t live = cgroup_tree_live(s->tree), counted = 0;
    for (size_t i = 0; i < s->fallback->n_leaves; i++)
        counted += !s->fallback->leaves[i]->retry_ns;
    return live - MIN(counted, live);
}

void fallback_forget(struct sampler *s, const struct station *station) {
    struct fallback *f = s->fallback;
    for (size_t i = 0; i < f->n_leaves; i++)
        counters_free(TAKE_PTR(f->leaves[i]->on_cpu[station->cpu]));
    memset(f->debt, 0, sizeof(f->debt));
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
static int open_leaf(struct sampler *s, struct leaf *leaf, const char *directory) {
    int cgroup_fd = -1, r = 0;
    STATION_FOREACH (station, s) {
        struct counters **counters = &leaf->on_cpu[station->cpu];
        if (r < 0 || *counters)
            continue;
        if (cgroup_fd < 0)
            r = cgroup_fd = open_cgroup(s->kernel, leaf->id, directory);
        if (r >= 0)
            r = counters_open(s->kernel, station->set, station->cpu, cgroup_fd, counters, NULL);
        for (size_t g = 0; r >= 0 && g < station->set->n_groups; g++)
            r = counters_enable(*counters, station->set, g, true);
    }
    if (cgroup_fd >= 0)
        s->kernel->ops->close(s->kernel, cgroup_fd);
    if (r < 0 && cgroup_fd >= 0)
        log_limited(&s->log_limit, LOG_WARNING, "cannot count %s, so its work goes to \"/\": %s%s",
                    directory, strerror(-r),
                    r == -ENOENT ? "; enable a controller in its parent's cgroup.subtree_control"
                                 : "");
    return r;
}

static struct leaf *find_leaf(const struct fallback *f, uint64_t id) {
    for (size_t i = 0; i < f->n_leaves; i++)
        if (f->leaves[i]->id == id)
            return f->leaves[i];
    return NULL;
}

static struct leaf *add_leaf(struct fallback *f, uint64_t id) {
    struct leaf **leaves = reallocarray(f->leaves, f->n_leaves + 1, sizeof(struct leaf *));
    if (!leaves)
        return NULL;
    f->leaves = leaves;
    struct leaf *leaf = calloc(1, sizeof(*leaf) + f->n_cpus * sizeof(struct counters *));
    if (!leaf)
        return NULL;
    leaf->id = id;
    leaf->cpu_ns = -1;
    leaves[f->n_leaves++] = leaf;
    return leaf;
}

/* A service that restarts runs for a while before its new cgroup has events. The kernel knows for
 * how long, but not on which kind of core. Returns whether that work can be estimated. */
static bool note_missed_time(struct sampler *s, struct leaf *leaf) {
    int64_t missed_ns = cgroup_tree_take_missed_ns(s->tree, leaf->id);
    if (missed_ns < 0 || (missed_ns > 0 && s->plan->n_core_types > 1))
        return false;
    leaf->missed_ns += (uint64_t)missed_ns;
    return true;
}

static void mark_wanted(void *context, uint64_t id, UNUSED const char *directory) {
    struct leaf *leaf = find_leaf(context, id);
    if (leaf)
        leaf->is_wanted = !leaf->is_broken;
}

static void count_cgroup(void *context, uint64_t id, const char *directory) {
    struct sampler *s = context;
    struct leaf *leaf = find_leaf(s->fallback, id) ?: add_leaf(s->fallback, id);
    if (leaf && leaf->retry_ns && kernel_now(s->kernel) < leaf->retry_ns)
        return;
    bool is_open = leaf && open_leaf(s, leaf, directory) >= 0;
    if (!is_open || !note_missed_time(s, leaf))
        cgroup_tree_withhold(s->tree, id);
    if (!leaf)
        return;
    leaf->retry_ns = is_open ? 0 : kernel_now(s->kernel) + RETRY_NS;
    if (!is_open) {
        close_leaf(s->fallback, leaf);
        leaf->cpu_ns = -1;
    } else if (leaf->cpu_ns < 0) {
        leaf->cpu_ns = cgroup_tree_cpu_ns(s->tree, id) - (int64_t)leaf->missed_ns;
    }
}

static size_t affordable_leaves(struct sampler *s) {
    uint64_t each = 0, n_cpus = 0;
    STATION_FOREACH (station, s) {
        each += station->counters->n_fds;
        n_cpus++;
    }
    uint64_t budget = s->config->cgroups.max_descriptors;
    if (budget == MAX_DESCRIPTORS_AUTO)
        budget = MAX(n_cpus * AUTO_DESCRIPTORS_PER_CPU, LEAST_AUTO_DESCRIPTORS);
    /* A pause frees descriptors only for its length, so it does not change the room. */
    if (each > 0 && !s->limits.paused)
        s->fallback->room = MIN(budget, s->spare_descriptors) / each;
    return s->fallback->room;
}

/* Closes first, so as to stay within the budget. */
static void follow_choice(struct sampler *s) {
    struct fallback *f = s->fallback;
    for (size_t i = 0; i < f->n_leaves; i++)
        f->leaves[i]->is_wanted = false;
    cgroup_tree_leaves(s->tree, mark_wanted, f);
    for (size_t i = f->n_leaves; i-- > 0;)
        if (!f->leaves[i]->is_wanted)
            drop_leaf(f, i);
    cgroup_tree_leaves(s->tree, count_cgroup, s);
}

void fallback_open(struct sampler *s) {
    cgroup_tree_choose_leaves(s->tree, affordable_leaves(s));
    follow_choice(s);
}

void fallback_open_if_due(struct sampler *s) {
    const struct fallback *f = s->fallback;
    bool is_due = cgroup_tree_choose_leaves(s->tree, affordable_leaves(s));
    for (size_t i = 0; i < f->n_leaves; i++) {
        const struct leaf *leaf = f->leaves[i];
        is_due |= leaf->is_broken || (leaf->retry_ns && kernel_now(s->kernel) >= leaf->retry_ns);
    }
    if (is_due)
        follow_choice(s);
}
