/* The tree's life, and the way from a cgroup's id to the series that takes its work. */
#include "collector/cgroups/tree.h"
#include "collector/host/host.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>

/* So many fewer cgroups than at the peak are worth handing memory back for. */
#define TRIM_THRESHOLD 1000

/* Long enough for a scrape to notice, so that the rules record no rate across the gap. */
#define WITHHOLD_NS (60 * NS_PER_S)

void tree_withhold(struct cgroup_tree *t, struct series *series) {
    if (!series->has_run)
        return;
    if (t->mirror.now_ns >= series->withheld_until_ns)
        log_limited(&t->log_limit, LOG_WARNING,
                    "%s may have run while it could not be counted, so it has no series until it "
                    "has been counted for a minute without a gap%s",
                    series->public.path,
                    t->mode == CGROUP_TREE_LEAVES ? "; cgroups.mode bpf misses no such work" : "");
    series->withheld_until_ns = t->mirror.now_ns + WITHHOLD_NS;
}

/* A path that keeps returning keeps its series, whether or not a refresh ever finds it. */
static void linger_on(struct cgroup_tree *t, struct series *series) {
    if (series->state == SERIES_LINGERING)
        series_set_retire(&t->set, series, t->mirror.now_ns, series_holds_slot(series));
}

static void on_added(void *context, struct node *node) {
    selection_add(context, node);
}

static void on_removed(void *context, struct node *node) {
    selection_remove(context, node);
}

static void on_forgotten(UNUSED void *context, struct node *node) {
    selection_forget(node);
}

/* Without the trace, whatever ran at or below `path` has gone to an ancestor. */
static void on_missed(void *context, const char *path) {
    struct cgroup_tree *t = context;
    size_t length = strlen(path);
    if (t->mode == CGROUP_TREE_OFF || unseen_is_complete(&t->unseen))
        return;
    struct queue_link *link = t->set.lingering.first;
    for (size_t n = t->set.lingering.size; n > 0; n--) {
        struct series *series = OWNER(link, struct series, lingering);
        link = link->next;
        if (strncmp(series->public.path, path, length) != 0 ||
            (series->public.path[length] && series->public.path[length] != '/') ||
            !selection_allows(t, series->public.path))
            continue;
        tree_withhold(t, series);
        linger_on(t, series);
    }
}

static int add_root_series(struct cgroup_tree *t) {
    _cleanup_(series_freep) struct series *root =
        series_new(&(struct cgroup_labels){"/", "/", "", "", "", "", "", ""});
    if (!root || !(root->public.path = strdup("/")) || series_set_add(&t->set, root) < 0)
        return -ENOMEM;
    root->cgroup_id = t->mirror.root->by_id.key;
    t->mirror.root->series = TAKE_PTR(root);
    return 0;
}

int cgroup_tree_new(struct kernel *kernel, const struct cgroup_hierarchy *hierarchy,
                    const struct cgroup_config *config, struct cgroup_tree **ret) {
    static const struct mirror_observer observer = {on_added, on_removed, on_forgotten, on_missed};
    _cleanup_(cgroup_tree_freep) struct cgroup_tree *t = calloc(1, sizeof(*t));
    if (!t)
        return -ENOMEM;
    t->hierarchy = *hierarchy;
    t->config = config;
    t->slots = (struct slots){&t->set, config->max_count, config->max_count, kernel_now(kernel)};
    int r = mirror_init(&t->mirror, kernel, t->hierarchy.mount, &observer, t);
    if (r < 0)
        return r;
    if (series_set_init(&t->set) < 0 || add_root_series(t) < 0)
        return -ENOMEM;
    selection_run(t);
    *ret = TAKE_PTR(t);
    return 0;
}

void cgroup_tree_free(struct cgroup_tree *t) {
    if (!t)
        return;
    unseen_stop(&t->unseen);
    mirror_done(&t->mirror);
    series_set_done(&t->set);
    free(t);
}

/* In CGROUP_TREE_LEAVES, the next choice of leaves lowers the number of slots again. */
static void reset_slots(struct cgroup_tree *t) {
    slots_begin(&t->slots, t->mirror.now_ns);
    slots_limit(&t->slots, t->config->max_count, t->config->max_count);
    t->next_choice_ns = 0;
}

void cgroup_tree_configure(struct cgroup_tree *t, const struct cgroup_config *config) {
    t->config = config;
    t->slots.count = config->max_count;
    selection_start_over(t);
    reset_slots(t);
}

void cgroup_tree_set_mode(struct cgroup_tree *t, enum cgroup_tree_mode mode) {
    if (mode != t->mode) {
        /* No refresh runs while counting is off. After a failure, the next one catches up. */
        if (t->was_switched_off)
            cgroup_tree_refresh(t);
        reset_slots(t);
        leaves_forget_readings(t);
    }
    t->mode = mode;
    t->was_switched_off = mode == CGROUP_TREE_OFF;
    if (mode != CGROUP_TREE_ALL) {
        unseen_stop(&t->unseen);
        return;
    }
    int r = unseen_start(&t->unseen, t->mirror.kernel, t->hierarchy.kind);
    if (r >= 0)
        return;
    struct problem cause;
    host_explain_bpf_refusal(t->mirror.kernel, r, &cause);
    log_limited(&t->log_limit, LOG_WARNING,
                "cannot trace new cgroups, so a service has no series while it restarts faster "
                "than it is sampled: %s",
                cause.text);
}

static void trim_memory(struct cgroup_tree *t) {
    size_t size =
        t->mirror.live.size + t->mirror.removed.size + t->unseen.by_age.size + t->set.size;
    t->peak = MAX(t->peak, size);
    if (size + TRIM_THRESHOLD < t->peak && size < t->peak / 2) {
        malloc_trim(0);
        t->peak = size;
    }
}

int cgroup_tree_refresh(struct cgroup_tree *t) {
    uint64_t now_ns = kernel_now(t->mirror.kernel);
    unseen_refresh(&t->unseen);
    int r = mirror_refresh(&t->mirror, now_ns);
    series_set_expire(&t->set, kernel_now(t->mirror.kernel), t->config->linger_ns);
    selection_run(t);
    slots_begin(&t->slots, now_ns);
    slots_report(&t->slots);
    trim_memory(t);
    return r;
}

/* The series of an unseen cgroup's path, or NULL. Sets *parent_id if the cgroup is known. */
static struct series *series_of_unseen(struct cgroup_tree *t, uint64_t id, uint64_t *parent_id) {
    char buffer[PATH_MAX];
    const char *path = unseen_path(&t->unseen, &t->mirror, id, buffer, parent_id);
    struct series *series = path ? series_set_find(&t->set, path) : NULL;
    if (!series || (series->state == SERIES_LINGERING && !selection_allows(t, path)))
        return NULL;
    linger_on(t, series);
    return series;
}

static bool is_withheld(const struct cgroup_tree *t, const struct series *series) {
    return t->mirror.now_ns < series->withheld_until_ns;
}

static void note_usage(struct cgroup_tree *t, struct series *series, uint64_t cpu_ns) {
    series->has_run = true;
    cpu_usage_add(&series->usage, t->mirror.now_ns, cpu_ns);
}

/* The work makes only the nearest cgroup that qualifies any busier, whichever series takes it. */
static struct cgroup_series *resolve_node(struct cgroup_tree *t, struct node *node,
                                          uint64_t cpu_ns) {
    for (bool is_nearest = true; node; node = node->parent) {
        struct series *series = node->series;
        if (!series || (node->removed && series->state == SERIES_CANDIDATE))
            continue;
        note_usage(t, series, is_nearest ? cpu_ns : 0);
        bool is_exported = series->state != SERIES_CANDIDATE ||
                           (t->mode != CGROUP_TREE_LEAVES && slots_admit(&t->slots, series));
        if (is_exported && !is_withheld(t, series))
            return &series->public;
        if (t->mode == CGROUP_TREE_LEAVES)
            break;
        if (!is_exported && is_nearest)
            slots_hide(&t->slots, series, cpu_ns);
        is_nearest = false;
    }
    return cgroup_tree_root(t);
}

struct cgroup_series *cgroup_tree_resolve(struct cgroup_tree *t, uint64_t id,
                                          const __u64 *ancestors, size_t n_ancestors,
                                          uint64_t cpu_ns) {
    for (size_t level = 0; id; level++) {
        struct node *node = mirror_find(&t->mirror, id);
        if (node)
            return resolve_node(t, node, cpu_ns);
        uint64_t parent_id = level < n_ancestors ? ancestors[level] : 0;
        struct series *series = series_of_unseen(t, id, &parent_id);
        if (series && !is_withheld(t, series)) {
            note_usage(t, series, cpu_ns);
            return &series->public;
        }
        id = parent_id;
    }
    return cgroup_tree_root(t);
}

struct cgroup_series *cgroup_tree_root(struct cgroup_tree *t) {
    return &t->mirror.root->series->public;
}

struct cgroup_series *cgroup_tree_find(struct cgroup_tree *t, const struct cgroup_series *like) {
    struct series *series = series_set_find(&t->set, like->path);
    return series ? &series->public : NULL;
}

const char *cgroup_tree_mount(const struct cgroup_tree *t) {
    return t->hierarchy.mount;
}

size_t cgroup_tree_size(const struct cgroup_tree *t) {
    return t->set.size;
}

struct cgroup_series *cgroup_tree_at(const struct cgroup_tree *t, size_t index) {
    return &t->set.all[index]->public;
}

bool cgroup_tree_serves(const struct cgroup_tree *t, const struct cgroup_series *series) {
    return !is_withheld(t, (const struct series *)series);
}

/* The next node below `top`, depth first; NULL after the last. */
static const struct node *next_below(const struct node *top, const struct node *node) {
    if (node->children.first)
        return OWNER(node->children.first, struct node, sibling);
    while (node != top && !node->sibling.next)
        node = node->parent;
    return node == top ? NULL : OWNER(node->sibling.next, struct node, sibling);
}

bool cgroup_tree_is_innermost(const struct cgroup_tree *t, const struct cgroup_series *public) {
    const struct series *series = (const struct series *)public;
    if (series->state != SERIES_LIVE)
        return false;
    const struct node *top = mirror_find(&t->mirror, series->cgroup_id);
    for (const struct node *node = next_below(top, top); node; node = next_below(top, node))
        if (node_is_exported(node))
            return false;
    return true;
}

uint64_t cgroup_tree_live(const struct cgroup_tree *t) {
    return t->mirror.live.size - 1;
}

uint64_t cgroup_tree_folded(const struct cgroup_tree *t) {
    bool is_full = slots_are_full(&t->slots);
    return cgroup_tree_live(t) -
           (is_full ? series_set_live(&t->set) : t->n_qualified - t->set.n_hidden);
}

uint64_t cgroup_tree_hidden(const struct cgroup_tree *t) {
    return t->set.n_hidden;
}

double cgroup_tree_hidden_seconds(const struct cgroup_tree *t) {
    return t->slots.hidden_seconds;
}
