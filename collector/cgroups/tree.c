/* Gives each cgroup its series. A cgroup is judged once, when it comes of age: that settles it as
 * folded or leaves a candidate series on its node, so that resolving work is only a look-up. */
#include <errno.h>
#include <malloc.h>

#include "collector/cgroups/identity.h"
#include "collector/cgroups/mirror.h"

/* A container's cgroup is made before the files that name it, and labels cannot change later. */
#define NAME_WAIT_NS (10 * NS_PER_S)
#define NAME_RETRY_NS NS_PER_S

/* So many fewer cgroups than at the peak are worth handing memory back for. */
#define TRIM_THRESHOLD 1000

struct cgroup_tree {
    struct cgroup_hierarchy hierarchy;
    const struct cgroup_config *config;
    struct mirror mirror;
    struct series_set set;
    struct node *next_of_age; /* every older one has been judged */
    size_t n_qualified;       /* live nodes with a series or a candidate, the root aside */
    size_t n_waiting;
    size_t peak;
    uint64_t next_retry_ns, generation;
    bool warned_of_names;
};

static void attach(struct cgroup_tree *t, struct node *node, struct series *series) {
    node->series = series;
    node->settled = true;
    series->holders++;
    t->n_qualified++;
    t->generation++;
}

static void set_waiting(struct cgroup_tree *t, struct node *node, bool waiting) {
    t->n_waiting += (size_t)waiting - node->waiting;
    node->waiting = waiting;
}

static void detach(struct node *node) {
    struct series *series = TAKE_PTR(node->series);
    if (series && --series->holders == 0 && series->state == SERIES_CANDIDATE)
        free(series);
}

/* Leaves a series that was exported on the node, where a removed cgroup's last work finds it. */
static void withdraw(struct cgroup_tree *t, struct node *node, bool keep_slot) {
    set_waiting(t, node, false);
    node->settled = false;
    if (!node->series)
        return;
    t->n_qualified--;
    t->generation++;
    if (node->series->state == SERIES_LIVE)
        series_set_retire(&t->set, node->series, kernel_now(t->mirror.kernel), keep_slot);
    else
        detach(node);
}

static bool is_selected(const struct cgroup_tree *t, const char *path) {
    struct cgroup_path parsed;
    cgroup_path_parse(path, &parsed);
    return identity_is_selected(t->config, path, &parsed);
}

/* Takes up the series that lingers for this path, if any. A path that has just returned does so
 * whatever the limits; any other gets -EAGAIN until there is a slot or the series has gone. */
static int resume(struct cgroup_tree *t, struct node *node, bool returned) {
    if (t->set.lingering.size == 0)
        return 0;
    char directory[PATH_MAX];
    const char *path = mirror_path(&t->mirror, node, directory);
    _cleanup_(buffer_done) struct buffer label = {0};
    label_append(&label, path);
    if (label.failed)
        return -ENOMEM;
    struct series *series = series_set_find(&t->set, label.data);
    if (!series || !is_selected(t, path))
        return 0;
    if (!returned && series_set_slots(&t->set) >= t->config->max_count)
        return -EAGAIN;
    series_set_revive(&t->set, series);
    attach(t, node, series);
    return 0;
}

static void warn_of_denial(struct cgroup_tree *t, const struct name_source *source) {
    if (*source->denied && !TAKE(t->warned_of_names, true))
        log_warning("cannot read %s: permission denied, so some containers are named by their "
                    "paths; grant CAP_DAC_READ_SEARCH",
                    source->denied);
}

/* -EAGAIN if it is too early to say. */
static int judge(struct cgroup_tree *t, struct node *node, struct name_source *source) {
    int r = resume(t, node, false);
    if (r < 0 || node->series)
        return r;

    char directory[PATH_MAX];
    const char *path = mirror_path(&t->mirror, node, directory);
    struct cgroup_path parsed;
    cgroup_path_parse(path, &parsed);
    if (!identity_is_selected(t->config, path, &parsed))
        return 0;

    struct names names = {0};
    if (parsed.kind == CGROUP_POD || parsed.kind == CGROUP_CONTAINER)
        r = names_find(source, &parsed, &names);
    if (r == -ENOMEM || r == -EBUSY)
        return r;
    if (r < 0 && t->mirror.now_ns - node->found_ns < NAME_WAIT_NS)
        return -EAGAIN;
    /* The kubelet links the log of every container but a pod's sandbox. */
    if (names.is_sandbox || (r < 0 && names.kubelet_omits_it))
        return 0;
    if (r < 0)
        warn_of_denial(t, source);

    struct series *series = identity_new_series(t->config, path, &parsed, &names);
    if (!series)
        return -ENOMEM;
    attach(t, node, series);
    return 0;
}

static void settle(struct cgroup_tree *t, struct node *node, struct name_source *source) {
    if (node->settled)
        return;
    node->settled = judge(t, node, source) >= 0;
    set_waiting(t, node, !node->settled);
}

static bool is_of_age(const struct cgroup_tree *t, const struct node *node) {
    return node->original || t->mirror.now_ns - node->found_ns >= t->config->min_age_ns;
}

static void settle_due(struct cgroup_tree *t) {
    _cleanup_(name_source_done) struct name_source source = {t->mirror.kernel,
                                                             t->config->host_root ?: "/"};
    if (t->mirror.now_ns >= t->next_retry_ns) {
        t->next_retry_ns = t->mirror.now_ns + NAME_RETRY_NS;
        for (struct node *node = t->mirror.root; node && t->n_waiting; node = node_younger(node))
            if (node->waiting)
                settle(t, node, &source);
    }
    for (; t->next_of_age && is_of_age(t, t->next_of_age);
         t->next_of_age = node_younger(t->next_of_age))
        settle(t, t->next_of_age, &source);
}

static void on_added(void *context, struct node *node) {
    struct cgroup_tree *t = context;
    if (!t->next_of_age)
        t->next_of_age = node;
    resume(t, node, true); /* on failure, tried again when it is judged */
}

static void on_removed(void *context, struct node *node) {
    struct cgroup_tree *t = context;
    if (t->next_of_age == node)
        t->next_of_age = node_younger(node);
    withdraw(t, node, true);
}

static void on_forgotten(UNUSED void *context, struct node *node) {
    detach(node);
}

static int add_root_series(struct cgroup_tree *t) {
    _cleanup_free_ struct series *root =
        series_new(&(struct cgroup_labels){"/", "/", "", "", "", "", "", ""});
    if (!root || series_set_admit(&t->set, root, 1) < 0)
        return -ENOMEM;
    t->mirror.root->series = TAKE_PTR(root);
    return 0;
}

int cgroup_tree_new(struct kernel *kernel, const struct cgroup_hierarchy *hierarchy,
                    const struct cgroup_config *config, struct cgroup_tree **ret) {
    static const struct mirror_observer observer = {on_added, on_removed, on_forgotten};
    _cleanup_(cgroup_tree_freep) struct cgroup_tree *t = calloc(1, sizeof(*t));
    if (!t)
        return -ENOMEM;
    t->hierarchy = *hierarchy;
    t->config = config;
    int r = mirror_init(&t->mirror, kernel, t->hierarchy.mount, &observer, t);
    if (r < 0)
        return r;
    if (series_set_init(&t->set) < 0 || add_root_series(t) < 0)
        return -ENOMEM;
    settle_due(t);
    *ret = TAKE_PTR(t);
    return 0;
}

void cgroup_tree_free(struct cgroup_tree *t) {
    if (!t)
        return;
    mirror_done(&t->mirror);
    series_set_done(&t->set);
    free(t);
}

static bool is_exported(const struct node *node) {
    return node->series && node->series->state == SERIES_LIVE;
}

static void unsettle(struct cgroup_tree *t, struct node *node) {
    withdraw(t, node, false);
    detach(node);
}

void cgroup_tree_configure(struct cgroup_tree *t, const struct cgroup_config *config) {
    struct node *oldest = node_younger(t->mirror.root);
    char directory[PATH_MAX];
    t->config = config;
    for (struct node *node = oldest; node; node = node_younger(node))
        if (!is_exported(node) || !is_selected(t, mirror_path(&t->mirror, node, directory)))
            unsettle(t, node);
    t->next_of_age = oldest;
    settle_due(t);

    /* Past a lower max_count, the youngest give up their slots. */
    series_set_release_slots(&t->set, config->max_count);
    for (struct node *node = OWNER(t->mirror.live.last, struct node, by_age);
         node->parent && series_set_slots(&t->set) > config->max_count; node = node_older(node))
        if (is_exported(node)) {
            unsettle(t, node);
            set_waiting(t, node, true);
        }
}

static void trim_memory(struct cgroup_tree *t) {
    size_t size = t->mirror.live.size + t->mirror.removed.size + t->set.size;
    t->peak = MAX(t->peak, size);
    if (size + TRIM_THRESHOLD < t->peak && size < t->peak / 2) {
        malloc_trim(0);
        t->peak = size;
    }
}

int cgroup_tree_refresh(struct cgroup_tree *t) {
    uint64_t now_ns = kernel_now(t->mirror.kernel);
    int r = mirror_refresh(&t->mirror, now_ns);
    series_set_expire(&t->set, kernel_now(t->mirror.kernel), t->config->linger_ns);
    settle_due(t);
    trim_memory(t);
    return r;
}

struct cgroup_series *cgroup_tree_resolve(struct cgroup_tree *t, uint64_t id,
                                          const __u64 *ancestors, size_t n_ancestors) {
    struct node *node = mirror_find(&t->mirror, id);
    for (size_t i = 0; !node && i < n_ancestors && ancestors[i]; i++)
        node = mirror_find(&t->mirror, ancestors[i]);
    for (; node; node = node->parent)
        if (node->series && (node->series->state != SERIES_CANDIDATE ||
                             series_set_admit(&t->set, node->series, t->config->max_count) >= 0))
            return &node->series->public;
    return cgroup_tree_root(t);
}

void cgroup_tree_prefetch(const struct cgroup_tree *t, const struct hook_key *keys, size_t n) {
    for (size_t i = 0; i < n; i++)
        table_prefetch(&t->mirror.by_id, keys[i].cgroup);
    for (size_t i = 0; i < n; i++) {
        const struct node *node = mirror_find(&t->mirror, keys[i].cgroup);
        if (node && node->series)
            __builtin_prefetch(&node->series->public.account);
    }
}

struct cgroup_series *cgroup_tree_root(struct cgroup_tree *t) {
    return &t->mirror.root->series->public;
}

size_t cgroup_tree_size(const struct cgroup_tree *t) {
    return t->set.size;
}

struct cgroup_series *cgroup_tree_at(const struct cgroup_tree *t, size_t index) {
    return &t->set.all[index]->public;
}

uint64_t cgroup_tree_live(const struct cgroup_tree *t) {
    return t->mirror.live.size - 1;
}

uint64_t cgroup_tree_folded(const struct cgroup_tree *t) {
    bool full = series_set_slots(&t->set) >= t->config->max_count;
    return cgroup_tree_live(t) - (full ? series_set_live(&t->set) : t->n_qualified);
}

uint64_t cgroup_tree_generation(const struct cgroup_tree *t) {
    return t->generation;
}

int cgroup_tree_leaves(struct cgroup_tree *t,
                       int (*fn)(void *context, uint64_t id, const char *directory),
                       void *context) {
    struct node *root = t->mirror.root;
    for (struct node *node = node_younger(root); node; node = node_younger(node))
        node->has_series_below = false;
    for (struct node *node = OWNER(t->mirror.live.last, struct node, by_age); node != root;
         node = node_older(node))
        node->parent->has_series_below |= node->series || node->has_series_below;

    for (struct node *node = node_younger(root); node; node = node_younger(node)) {
        if (!node->series || node->has_series_below)
            continue;
        char directory[PATH_MAX];
        mirror_path(&t->mirror, node, directory);
        int r = fn(context, node->by_id.key, directory);
        if (r < 0)
            return r;
    }
    return 0;
}
