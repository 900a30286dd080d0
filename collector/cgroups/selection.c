/* Which cgroups qualify for a series, and under which labels. A cgroup is judged when it comes of
 * age: that settles it as folded or leaves a candidate series on its node, so that resolving work
 * is only a look-up. A container that nothing has named is looked up again, ever less often. */
#include <errno.h>

#include "collector/cgroups/naming.h"
#include "collector/cgroups/tree.h"

/* A container's cgroup is made before the files that name it. Waiting for them saves a series under
 * a name that would change at once. */
#define NAME_WAIT_NS (10 * NS_PER_S)
#define MIN_RETRY_NS NS_PER_S
#define MAX_RETRY_NS (32 * NS_PER_S)

static void cancel_retry(struct cgroup_tree *t, struct node *node) {
    if (node->retry_ns)
        queue_remove(&t->retries, &node->retry);
    node->retry_ns = 0;
}

static void retry_at(struct cgroup_tree *t, struct node *node, uint64_t when_ns) {
    if (!node->retry_ns)
        queue_append(&t->retries, &node->retry);
    node->retry_ns = when_ns;
}

static void retry_soon(struct cgroup_tree *t, struct node *node) {
    retry_at(t, node, t->mirror.now_ns + 1);
}

/* The pause doubles with the cgroup's age. Retries fall on its multiples, so that many cgroups
 * share one listing of the kubelet's directories. */
static void retry_later(struct cgroup_tree *t, struct node *node) {
    uint64_t now_ns = t->mirror.now_ns, pause_ns = MIN_RETRY_NS;
    while (pause_ns < MAX_RETRY_NS && 8 * pause_ns <= now_ns - node->found_ns)
        pause_ns *= 2;
    retry_at(t, node, (now_ns / pause_ns + 1) * pause_ns);
}

static void attach(struct cgroup_tree *t, struct node *node, struct series *series) {
    node->series = series;
    series->holders++;
    series->cgroup_id = node->by_id.key;
    t->n_qualified++;
    t->generation++;
}

void selection_forget(struct node *node) {
    struct series *series = TAKE_PTR(node->series);
    if (series && --series->holders == 0 && series->state == SERIES_CANDIDATE)
        series_free(series);
}

/* Leaves the series on the node, where a removed cgroup's last work finds it. */
static void withdraw(struct cgroup_tree *t, struct node *node, bool keep_slot) {
    cancel_retry(t, node);
    if (!node->series)
        return;
    t->n_qualified--;
    t->generation++;
    series_set_mark_hidden(&t->set, node->series, false);
    if (node->series->state == SERIES_LIVE)
        series_set_retire(&t->set, node->series, kernel_now(t->mirror.kernel), keep_slot);
    else
        selection_forget(node);
}

static void disqualify(struct cgroup_tree *t, struct node *node) {
    withdraw(t, node, false);
    selection_forget(node);
}

bool selection_allows(const struct cgroup_tree *t, const char *path) {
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
    struct series *series = series_set_find(&t->set, path);
    if (!series || !selection_allows(t, path))
        return 0;
    if (!returned && slots_are_full(&t->slots))
        return -EAGAIN;
    series_set_revive(&t->set, series);
    attach(t, node, series);
    node->resumed = returned;
    if (!series->names)
        retry_soon(t, node);
    return 0;
}

static void warn_of_denial(struct cgroup_tree *t, const struct name_source *source) {
    if (*source->denied && !TAKE(t->warned_of_names, true))
        log_warning("cannot read %s: permission denied, so some containers are named by their "
                    "paths; grant CAP_DAC_READ_SEARCH",
                    source->denied);
}

/* -EAGAIN if it is too early to say, and -ENOENT if the outcome may change once it is named. */
static int judge(struct cgroup_tree *t, struct node *node, struct name_source *source) {
    int r = resume(t, node, false);
    if (r < 0 || node->series)
        return r;
    char directory[PATH_MAX];
    const char *path = mirror_path(&t->mirror, node, directory);
    if (!selection_allows(t, path))
        return 0;

    struct naming naming;
    r = naming_look_up(&naming, path, source);
    if (r < 0 && (r != -ENOENT || t->mirror.now_ns - node->found_ns < NAME_WAIT_NS))
        return -EAGAIN;
    /* The kubelet links the log of every container but a pod's sandbox. */
    if (naming.names.is_sandbox || (r < 0 && naming.names.kubelet_omits_it))
        return r;
    if (r < 0)
        warn_of_denial(t, source);
    struct series *series = naming_new_series(&naming, t->config);
    if (!series)
        return -ENOMEM;
    attach(t, node, series);
    return r;
}

/* Gives a node's series the labels that it would get now. Returns as judge() does. */
static int name_again(struct cgroup_tree *t, struct node *node, struct name_source *source) {
    struct naming naming;
    int r = naming_look_up(&naming, node->series->public.path, source);
    if (naming.names.is_sandbox) {
        disqualify(t, node);
        return 0;
    }
    return naming_relabel(&naming, t->config, &t->set, node->series) ?: r;
}

static void settle(struct cgroup_tree *t, struct node *node, struct name_source *source) {
    cancel_retry(t, node);
    int r = node->series ? name_again(t, node, source) : judge(t, node, source);
    if (r == -ENOENT)
        retry_later(t, node);
    else if (r < 0)
        retry_soon(t, node);
}

static bool is_of_age(const struct cgroup_tree *t, const struct node *node) {
    return node->original || t->mirror.now_ns - node->found_ns >= t->config->min_age_ns;
}

static void retry_due(struct cgroup_tree *t, struct name_source *source) {
    if (t->mirror.now_ns < t->next_retry_ns)
        return;
    t->next_retry_ns = t->mirror.now_ns + MIN_RETRY_NS;
    for (struct queue_link *link = t->retries.first, *next; link; link = next) {
        struct node *node = OWNER(link, struct node, retry);
        next = link->next;
        if (node->retry_ns <= t->mirror.now_ns)
            settle(t, node, source);
    }
}

static void run(struct cgroup_tree *t, struct name_source *source) {
    for (; t->next_of_age && is_of_age(t, t->next_of_age);
         t->next_of_age = node_younger(t->next_of_age))
        if (!t->next_of_age->series)
            settle(t, t->next_of_age, source);
    retry_due(t, source);
}

void selection_run(struct cgroup_tree *t) {
    _cleanup_(name_source_done) struct name_source source = {t->mirror.kernel,
                                                             t->config->host_root ?: "/"};
    run(t, &source);
}

void selection_add(struct cgroup_tree *t, struct node *node) {
    if (!t->next_of_age)
        t->next_of_age = node;
    resume(t, node, true);
}

void selection_remove(struct cgroup_tree *t, struct node *node) {
    if (t->next_of_age == node)
        t->next_of_age = node_younger(node);
    withdraw(t, node, true);
}

static void relabel_lingering(struct cgroup_tree *t, struct name_source *source) {
    for (struct queue_link *link = t->set.lingering.first; link; link = link->next) {
        struct series *series = OWNER(link, struct series, lingering);
        struct naming naming;
        naming_look_up(&naming, series->public.path, source);
        naming_relabel(&naming, t->config, &t->set, series);
    }
}

void selection_start_over(struct cgroup_tree *t) {
    _cleanup_(name_source_done) struct name_source source = {t->mirror.kernel,
                                                             t->config->host_root ?: "/"};
    t->next_of_age = node_younger(t->mirror.root);
    for (struct node *node = t->next_of_age; node; node = node_younger(node)) {
        if (node->series && selection_allows(t, node->series->public.path))
            settle(t, node, &source);
        else
            disqualify(t, node);
    }
    relabel_lingering(t, &source);
    run(t, &source);
}
