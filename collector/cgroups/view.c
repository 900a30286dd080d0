#include "collector/cgroups/view.h"

#include "base/log.h"

enum {
    LATEST,
    EARLIER,
    N_TREES,
};

struct cgroup_view {
    struct kernel *kernel;
    const struct cgroup_config *config;
    struct cgroup_tree *trees[N_TREES]; /* either may be NULL */
    bool is_in_use;                     /* the latest tree */
    struct cgroup_hierarchy hierarchy;
    double hidden_seconds; /* of the trees that have been freed */
    struct log_limit log_limit;
};

struct cgroup_view *cgroup_view_new(struct kernel *kernel) {
    struct cgroup_view *v = calloc(1, sizeof(*v));
    if (v)
        v->kernel = kernel;
    return v;
}

void cgroup_view_free(struct cgroup_view *v) {
    for (int i = 0; v && i < N_TREES; i++)
        cgroup_tree_free(v->trees[i]);
    free(v);
}

void cgroup_view_configure(struct cgroup_view *v, const struct cgroup_config *config) {
    v->config = config;
    for (int i = 0; i < N_TREES && v->trees[i]; i++)
        cgroup_tree_configure(v->trees[i], config);
}

struct cgroup_tree *cgroup_view_tree(const struct cgroup_view *v) {
    return v->is_in_use ? v->trees[LATEST] : NULL;
}

const struct cgroup_hierarchy *cgroup_view_hierarchy(const struct cgroup_view *v) {
    return &v->hierarchy;
}

static bool is_tree_of(const struct cgroup_tree *tree, const struct cgroup_hierarchy *hierarchy) {
    return tree && strcmp(cgroup_tree_mount(tree), hierarchy->mount) == 0;
}

static int replace_earlier_tree(struct cgroup_view *v, const struct cgroup_hierarchy *hierarchy) {
    struct cgroup_tree *tree;
    int r = cgroup_tree_new(v->kernel, hierarchy, v->config, &tree);
    if (r < 0)
        return r;
    if (hierarchy->partial)
        log_warning("the view of cgroups is partial: only this container's own are visible. "
                    "Mount the host's cgroup tree, or use its cgroup namespace");
    if (v->trees[EARLIER])
        v->hidden_seconds += cgroup_tree_count(v->trees[EARLIER]).hidden_seconds;
    cgroup_tree_free(v->trees[EARLIER]);
    v->trees[EARLIER] = tree;
    return 0;
}

int cgroup_view_follow(struct cgroup_view *v, const struct cgroup_hierarchy *hierarchy) {
    struct cgroup_tree *before = v->trees[LATEST];
    if (hierarchy && !is_tree_of(before, hierarchy)) {
        int r = is_tree_of(v->trees[EARLIER], hierarchy) ? 0 : replace_earlier_tree(v, hierarchy);
        if (r < 0)
            return r;
        v->trees[LATEST] = v->trees[EARLIER];
        v->trees[EARLIER] = before;
    }
    v->is_in_use = hierarchy;
    if (hierarchy)
        v->hierarchy = *hierarchy;
    if (before && before != cgroup_view_tree(v))
        cgroup_tree_set_mode(before, CGROUP_TREE_OFF);
    return 0;
}

void cgroup_view_refresh(struct cgroup_view *v) {
    int r = v->is_in_use ? cgroup_tree_refresh(v->trees[LATEST]) : 0;
    if (r < 0)
        log_limited(&v->log_limit, LOG_WARNING, "cannot follow the cgroups under %s: %s",
                    v->hierarchy.mount, strerror(-r));
}

void cgroup_view_inherit_totals(struct cgroup_view *v, struct cgroup_series *series) {
    if ((series->totals && series->kernel_stats) || !v->trees[EARLIER])
        return;
    struct cgroup_series *earlier = cgroup_tree_find(v->trees[EARLIER], series);
    if (earlier && !series->totals)
        series->totals = TAKE_PTR(earlier->totals);
    if (earlier && !series->kernel_stats)
        series->kernel_stats = TAKE_PTR(earlier->kernel_stats);
}

void cgroup_view_visit_totals(struct cgroup_view *v, void (*fn)(void *totals, void *context),
                              void *context) {
    for (int t = 0; t < N_TREES && v->trees[t]; t++)
        for (size_t i = 0; i < cgroup_tree_size(v->trees[t]); i++) {
            void *totals = cgroup_tree_at(v->trees[t], i)->totals;
            if (totals)
                fn(totals, context);
        }
}

double cgroup_view_hidden_seconds(const struct cgroup_view *v) {
    double seconds = v->hidden_seconds;
    for (int i = 0; i < N_TREES && v->trees[i]; i++)
        seconds += cgroup_tree_count(v->trees[i]).hidden_seconds;
    return seconds;
}
