#include "collector/cgroups/selection.h"

#include <fnmatch.h>

#include "base/log.h"
#include "collector/cgroups/naming.h"

/* A container's cgroup is made before the files that name it. Waiting for them saves a series under
 * a name that would change at once. */
#define NAME_WAIT_NS (10 * NS_PER_S)
#define MIN_RETRY_NS NS_PER_S
#define MAX_RETRY_NS (32 * NS_PER_S)

struct selection_node {
    struct node node;
    struct series *series;
    uint64_t retry_ns; /* 0 unless it is among the retries */
    TAILQ_ENTRY(selection_node) retry;
};

const size_t selection_node_size = sizeof(struct selection_node);

struct selection {
    struct kernel *kernel;
    struct mirror *mirror;
    struct series_set *set;
    const struct cgroup_config *config;

    struct node *next_to_decide;          /* every older one has reached min_age */
    TAILQ_HEAD(, selection_node) retries; /* to decide on again, or whose names to look for again */
    size_t n_qualified;
    uint64_t generation, next_retry_ns;
    bool warned_of_names;
};

static struct selection_node *state_of(const struct node *node) {
    return (struct selection_node *)node;
}

struct series *node_series(const struct node *node) {
    return state_of(node)->series;
}

bool node_is_exported(const struct node *node) {
    return node_series(node) && node_series(node)->state == SERIES_LIVE;
}

size_t selection_count(const struct selection *s) {
    return s->n_qualified;
}

uint64_t selection_generation(const struct selection *s) {
    return s->generation;
}

/* A glob covers what lies below its matches. A backslash is itself, as in systemd's names. */
static bool matches_any(char *const *globs, size_t n, const char *path) {
    for (size_t i = 0; i < n; i++) {
        char glob[PATH_MAX];
        size_t length = strlen(globs[i]);
        while (length > 0 && globs[i][length - 1] == '/')
            length--;
        snprintf(glob, sizeof(glob), "%.*s", (int)length, globs[i]);
        if (fnmatch(glob, path, FNM_NOESCAPE | FNM_LEADING_DIR) == 0)
            return true;
    }
    return false;
}

bool selection_allows(const struct selection *s, const char *path) {
    const struct cgroup_config *config = s->config;
    struct cgroup_path parsed;
    cgroup_path_parse(path, &parsed);
    bool limited_by_depth = parsed.kind == CGROUP_PLAIN || parsed.kind == CGROUP_POD;
    if (parsed.kind == CGROUP_PART || (limited_by_depth && parsed.depth > config->max_depth))
        return false;
    return (config->n_include == 0 || matches_any(config->include, config->n_include, path)) &&
           !matches_any(config->exclude, config->n_exclude, path);
}

static uint64_t age_ns(const struct selection *s, const struct node *node) {
    return mirror_now(s->mirror) - node->found_ns;
}

static void cancel_retry(struct selection *s, struct selection_node *c) {
    if (c->retry_ns)
        TAILQ_REMOVE(&s->retries, c, retry);
    c->retry_ns = 0;
}

/* The retry falls on the next multiple of the pause, so that many cgroups share one listing of the
 * kubelet's directories. With a pause of 1 it comes in the next round. */
static void retry_after(struct selection *s, struct selection_node *c, uint64_t pause_ns) {
    if (!c->retry_ns)
        TAILQ_INSERT_TAIL(&s->retries, c, retry);
    c->retry_ns = (mirror_now(s->mirror) / pause_ns + 1) * pause_ns;
}

/* The pause between look-ups of a missing name doubles with the cgroup's age. */
static uint64_t name_pause_ns(const struct selection *s, const struct selection_node *c) {
    uint64_t pause_ns = MIN_RETRY_NS;
    while (pause_ns < MAX_RETRY_NS && 8 * pause_ns <= age_ns(s, &c->node))
        pause_ns *= 2;
    return pause_ns;
}

static void attach(struct selection *s, struct selection_node *c, struct series *series) {
    c->series = series_ref(series);
    series->cgroup_id = c->node.by_id.key;
    series->reading = (struct cpu_reading){0};
    s->n_qualified += c->node.parent != NULL;
    s->generation++;
}

void selection_forget(struct node *node) {
    series_unref(TAKE_PTR(state_of(node)->series));
}

/* An exported series lingers. It stays on the node, to take a removed cgroup's last work. */
static void withdraw(struct selection *s, struct selection_node *c, bool keep_slot) {
    cancel_retry(s, c);
    if (!c->series)
        return;
    s->n_qualified--;
    s->generation++;
    series_set_mark_hidden(s->set, c->series, false);
    if (c->series->state == SERIES_LIVE)
        series_set_linger(s->set, c->series, kernel_now(s->kernel), keep_slot);
    else
        selection_forget(&c->node);
}

static void disqualify(struct selection *s, struct selection_node *c) {
    withdraw(s, c, false);
    selection_forget(&c->node);
}

/* Resumes the series that lingers for this path, if any. A cgroup that has just been made does so
 * whatever the limits; any other gets -EAGAIN until there is a slot or the series has gone. */
static int resume(struct selection *s, struct selection_node *c, bool is_new) {
    if (!series_set_first_lingering(s->set))
        return 0;
    char directory[PATH_MAX];
    const char *path = node_path(&c->node, directory);
    struct series *series = series_set_find(s->set, path);
    if (!series || !selection_allows(s, path))
        return 0;
    if (!is_new && series_set_is_full(s->set))
        return -EAGAIN;
    series_set_resume(s->set, series);
    attach(s, c, series);
    series->is_resumed = is_new;
    if (!series->names)
        retry_after(s, c, 1);
    return 0;
}

static void warn_of_denial(struct selection *s, const char *denied_path) {
    if (!*denied_path || s->warned_of_names)
        return;
    s->warned_of_names = true;
    log_warning("cannot read %s: permission denied, so some containers are named by their "
                "paths; grant CAP_DAC_READ_SEARCH",
                denied_path);
}

/* Gives the cgroup a series if it qualifies. -EAGAIN if it is too early to say, and -ENOENT if the
 * outcome may change once it is named. */
static int qualify(struct selection *s, struct selection_node *c, struct name_lookup *lookup) {
    int r = resume(s, c, false);
    if (r < 0 || c->series)
        return r;
    char directory[PATH_MAX];
    const char *path = node_path(&c->node, directory);
    if (!selection_allows(s, path))
        return 0;

    struct naming naming;
    r = naming_look_up(lookup, path, &naming);
    if (r < 0 && (r != -ENOENT || age_ns(s, &c->node) < NAME_WAIT_NS))
        return -EAGAIN;
    /* The kubelet links the log of every container but a pod's sandbox. */
    if (naming.names.is_sandbox || (r < 0 && naming.names.kubelet_omits_it))
        return r;
    if (r < 0)
        warn_of_denial(s, lookup->files.denied);
    _cleanup_(series_unrefp) struct series *series = series_new(path);
    if (!series || naming_apply(&naming, s->config, series) < 0)
        return -ENOMEM;
    attach(s, c, series);
    return r;
}

/* Gives a cgroup's series the labels that it would get now. Returns as qualify() does. */
static int relabel(struct selection *s, struct selection_node *c, struct name_lookup *lookup) {
    struct naming naming;
    int r = naming_look_up(lookup, c->series->path, &naming);
    if (naming.names.is_sandbox) {
        disqualify(s, c);
        return 0;
    }
    return naming_apply(&naming, s->config, c->series) ?: r;
}

static void decide(struct selection *s, struct selection_node *c, struct name_lookup *lookup) {
    cancel_retry(s, c);
    int r = c->series ? relabel(s, c, lookup) : qualify(s, c, lookup);
    if (r < 0)
        retry_after(s, c, r == -ENOENT ? name_pause_ns(s, c) : 1);
}

static void retry_due(struct selection *s, struct name_lookup *lookup) {
    uint64_t now_ns = mirror_now(s->mirror);
    if (now_ns < s->next_retry_ns)
        return;
    s->next_retry_ns = now_ns + MIN_RETRY_NS;
    for (struct selection_node *c = TAILQ_FIRST(&s->retries), *next; c; c = next) {
        next = TAILQ_NEXT(c, retry);
        if (c->retry_ns <= now_ns)
            decide(s, c, lookup);
    }
}

static void decide_due(struct selection *s, struct name_lookup *lookup) {
    struct node *node = s->next_to_decide;
    for (; node && (node->original || age_ns(s, node) >= s->config->min_age_ns);
         node = node_younger(node))
        if (!node_series(node))
            decide(s, state_of(node), lookup);
    s->next_to_decide = node;
    retry_due(s, lookup);
}

void selection_update(struct selection *s) {
    _cleanup_(name_lookup_done) struct name_lookup lookup =
        name_lookup_begin(s->kernel, s->config->host_root);
    decide_due(s, &lookup);
}

void selection_add(struct selection *s, struct node *node) {
    if (!node->parent) {
        attach(s, state_of(node), series_set_at(s->set, 0));
        return;
    }
    if (!s->next_to_decide)
        s->next_to_decide = node;
    resume(s, state_of(node), true);
}

void selection_remove(struct selection *s, struct node *node) {
    if (s->next_to_decide == node)
        s->next_to_decide = node_younger(node);
    withdraw(s, state_of(node), true);
}

static void relabel_lingering(struct selection *s, struct name_lookup *lookup) {
    for (struct series *series = series_set_first_lingering(s->set); series;
         series = TAILQ_NEXT(series, by_age)) {
        struct naming naming;
        naming_look_up(lookup, series->path, &naming);
        if (naming_apply(&naming, s->config, series) >= 0)
            series_set_update_reservation(s->set, series);
    }
}

void selection_configure(struct selection *s, const struct cgroup_config *config) {
    _cleanup_(name_lookup_done) struct name_lookup lookup =
        name_lookup_begin(s->kernel, config->host_root);
    s->config = config;
    s->next_to_decide = node_younger(mirror_root(s->mirror));
    MIRROR_FOREACH (node, s->mirror) {
        if (node_series(node) && selection_allows(s, node_series(node)->path))
            decide(s, state_of(node), &lookup);
        else
            disqualify(s, state_of(node));
    }
    relabel_lingering(s, &lookup);
    decide_due(s, &lookup);
}

struct selection *selection_new(struct kernel *kernel, struct mirror *mirror,
                                struct series_set *set, const struct cgroup_config *config) {
    struct selection *s = malloc(sizeof(*s));
    if (!s)
        return NULL;
    *s = (struct selection){kernel, mirror, set, config};
    TAILQ_INIT(&s->retries);
    return s;
}
