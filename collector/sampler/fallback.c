#include "collector/sampler/fallback.h"

#include <errno.h>
#include <string.h>

#include "collector/sampler/attribution.h"

#define RETRY_NS (30 * NS_PER_S) /* for cgroups that were left out */

struct leaf {
    uint64_t id;
    bool is_wanted;
    bool is_broken;
    struct counters *on_cpu[]; /* n_cpus of them */
};

struct fallback {
    size_t n_cpus;
    struct leaf **leaves;
    size_t n_leaves;
    size_t most_leaves; /* that the budget allows */
    bool is_short;      /* more than that qualify */
    uint64_t left_out;
    uint64_t retry_ns;
    uint64_t generation; /* of the tree, when the leaves were chosen */
    /* What "/" has been given too much of, from readings that were not simultaneous. */
    double debt[PLAN_MAX_CORE_TYPES][PLAN_MAX_SIGNALS], time_debt[PLAN_MAX_CORE_TYPES];
    double leaf_ns[PLAN_MAX_CORE_TYPES]; /* in this period */
};

int fallback_new(struct sampler *s) {
    s->fallback = calloc(1, sizeof(*s->fallback));
    if (!s->fallback)
        return -ENOMEM;
    s->fallback->n_cpus = s->n_stations;
    return 0;
}

static void drop_leaf(struct fallback *f, size_t index) {
    struct leaf *leaf = TAKE(f->leaves[index], f->leaves[f->n_leaves - 1]);
    f->n_leaves--;
    for (size_t cpu = 0; cpu < f->n_cpus; cpu++)
        counters_free(leaf->on_cpu[cpu]);
    free(leaf);
}

void fallback_free(struct fallback *f) {
    if (!f)
        return;
    while (f->n_leaves > 0)
        drop_leaf(f, 0);
    free(f->leaves);
    free(f);
}

uint64_t fallback_folded(const struct sampler *s) {
    uint64_t live = cgroup_tree_live(s->tree);
    return live - MIN(s->fallback->n_leaves, live);
}

void fallback_forget(struct sampler *s, const struct station *station) {
    struct fallback *f = s->fallback;
    for (size_t i = 0; i < f->n_leaves; i++)
        counters_free(TAKE_PTR(f->leaves[i]->on_cpu[station->cpu]));
    memset(f->debt, 0, sizeof(f->debt));
}

/* Opens the leaf on the CPUs where it is not open yet. The kernel does the multiplexing here. */
static int open_leaf(struct sampler *s, struct leaf *leaf, const char *directory) {
    int cgroup_fd = -1, r = 0;
    STATION_FOREACH (station, s) {
        struct counters **counters = &leaf->on_cpu[station->cpu];
        if (r < 0 || *counters)
            continue;
        if (cgroup_fd < 0)
            r = cgroup_fd = s->kernel->ops->open_directory(s->kernel, directory);
        if (r >= 0)
            r = counters_open(s->kernel, station->site, station->cpu, cgroup_fd, counters, NULL);
        for (size_t g = 0; r >= 0 && g < station->site->n_groups; g++)
            r = counters_enable(*counters, station->site, g, true);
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

static bool is_empty(struct sampler *s, const char *directory) {
    _cleanup_free_ char *events = NULL;
    return kernel_read_text(s->kernel, &events, "%s/cgroup.events", directory) >= 0 &&
           strstr(events, "populated 0");
}

static int keep_leaf(void *context, uint64_t id, const char *directory) {
    struct sampler *s = context;
    struct leaf *leaf = find_leaf(s->fallback, id);
    if (leaf && !leaf->is_broken) {
        /* Where descriptors are short, a cgroup without processes gives way. */
        bool gives_way = s->fallback->is_short && is_empty(s, directory);
        leaf->is_wanted = !gives_way && open_leaf(s, leaf, directory) >= 0;
    }
    return 0;
}

static int count_leaf(void *context, __attribute__((unused)) uint64_t id,
                      __attribute__((unused)) const char *directory) {
    (*(size_t *)context)++;
    return 0;
}

static int add_leaf(void *context, uint64_t id, const char *directory) {
    struct sampler *s = context;
    struct fallback *f = s->fallback;
    if (f->n_leaves >= f->most_leaves)
        return -ENOSPC;
    if (find_leaf(f, id) || (f->is_short && is_empty(s, directory)))
        return 0;
    struct leaf **leaves = reallocarray(f->leaves, f->n_leaves + 1, sizeof(struct leaf *));
    if (!leaves)
        return -ENOMEM;
    f->leaves = leaves;
    struct leaf *leaf = calloc(1, sizeof(*leaf) + f->n_cpus * sizeof(struct counters *));
    if (!leaf)
        return -ENOMEM;
    leaf->id = id;
    leaves[f->n_leaves++] = leaf;
    if (open_leaf(s, leaf, directory) < 0)
        drop_leaf(f, f->n_leaves - 1);
    return 0;
}

static size_t affordable_leaves(const struct sampler *s) {
    uint64_t each = 0;
    STATION_FOREACH (station, s)
        each += station->counters->n_fds;
    uint64_t budget = MIN(s->config->cgroups.max_descriptors, s->spare_descriptors);
    return each ? MIN(budget / each, s->config->cgroups.max_count) : 0;
}

void fallback_open(struct sampler *s) {
    struct fallback *f = s->fallback;
    size_t n_qualifying = 0;
    f->generation = cgroup_tree_generation(s->tree);
    f->retry_ns = kernel_now(s->kernel) + RETRY_NS;
    f->most_leaves = affordable_leaves(s);
    if (cgroup_tree_leaves(s->tree, count_leaf, &n_qualifying) < 0)
        return;
    f->is_short = n_qualifying > f->most_leaves;

    for (size_t i = 0; i < f->n_leaves; i++)
        f->leaves[i]->is_wanted = false;
    cgroup_tree_leaves(s->tree, keep_leaf, s);
    for (size_t i = f->n_leaves; i-- > 0;)
        if (!f->leaves[i]->is_wanted || f->n_leaves > f->most_leaves)
            drop_leaf(f, i);
    cgroup_tree_leaves(s->tree, add_leaf, s);
    f->left_out = n_qualifying - MIN(f->n_leaves, n_qualifying);
}

/* Adds to `crowd`, for each lane, the leaf's counts scaled to its time, and that time. */
static void collect_leaf(struct sampler *s, struct leaf *leaf, struct station *station,
                         struct observation *crowd) {
    struct reading reading;
    counters_read(leaf->on_cpu[station->cpu], station->site, &reading);
    leaf->is_broken |= reading.is_broken && !station->is_broken;
    /* A cgroup's events are enabled only while it runs, so this is its time on the CPU. */
    uint64_t ns = reading.times[0].enabled_ns;
    if (ns == 0)
        return;
    struct cgroup_series *series = cgroup_tree_resolve(s->tree, leaf->id, NULL, 0);
    struct account *account = attribution_account(s, series);
    if (account == cgroup_tree_root(s->tree)->account)
        return;
    struct work *work = ledger_add(&s->ledger, &station->place);
    if (!work)
        return;
    work->kind = WORK_SEEN_TWICE;
    work->cgroup = account;
    work->ns = (double)ns;
    reading_fit_to_span(&reading, station->site, ns);
    station_observe(station, reading.words, work->observations);
    s->fallback->leaf_ns[station->core_type] += work->ns;
    for (size_t i = 0; i < station->place.n_lanes; i++) {
        crowd[i].count += observed_rate(&work->observations[i]) * work->ns;
        crowd[i].counted_ns += work->observations[i].counted_ns > 0 ? work->ns : 0;
    }
}

/* The leaves' events compete with the CPU's own, which therefore lose time only while a leaf runs,
 * and see too much of idle. This weighs the lost time in, at the leaves' rate. */
static void correct_for_crowding(const struct station *station, const struct observation *crowd,
                                 struct observation *seen) {
    for (size_t i = 0; i < station->place.n_lanes; i++) {
        const struct group_times *t = &station->times[station->recipes[i].source->group];
        double lost_ns = MIN((double)t->enabled_ns - (double)t->running_ns, crowd[i].counted_ns);
        if (lost_ns > 0)
            seen[i].count = (seen[i].count + lost_ns * observed_rate(&crowd[i])) *
                            seen[i].counted_ns / (seen[i].counted_ns + lost_ns);
    }
}

void fallback_collect(struct sampler *s, struct station *station) {
    struct fallback *f = s->fallback;
    struct observation crowd[PLAN_MAX_SIGNALS] = {0};
    for (size_t i = 0; i < f->n_leaves; i++)
        if (f->leaves[i]->on_cpu[station->cpu])
            collect_leaf(s, f->leaves[i], station, crowd);
    struct work *work = station_book(station, &s->ledger);
    if (work)
        correct_for_crowding(station, crowd, work->observations);
}

/* Adds `amount` to a sum that must not fall; what is negative is made up for later. */
static double repay(double *debt, double amount) {
    double net = amount - *debt;
    *debt = MAX(-net, 0);
    return MAX(net, 0);
}

static void settle_root(struct sampler *s, size_t type, struct account *root) {
    struct fallback *f = s->fallback;
    const struct place *any = NULL;
    struct observation rest[PLAN_MAX_SIGNALS] = {0};
    double busy_ns = 0, span_ns = 0;
    STATION_FOREACH (station, s) {
        if (station->core_type != type)
            continue;
        any = &station->place;
        busy_ns += (double)station->busy_ns;
        span_ns += (double)station->span_ns;
        for (size_t i = 0; i < any->n_lanes; i++) {
            struct cell *cell = &root->cells[any->lanes[i].column];
            rest[i].count += any->lanes[i].estimated.count;
            rest[i].counted_ns += any->lanes[i].estimated.counted_ns;
            cell->withdrawn |= any->lanes[i].withdrawn;
            cell->measured |= any->account->cells[any->lanes[i].column].measured;
        }
    }
    if (!any || span_ns <= 0)
        return;
    double ns = repay(&f->time_debt[type], busy_ns - TAKE(f->leaf_ns[type], 0));
    root->cells[any->time_column].counted_ns += ns;
    for (size_t i = 0; i < any->n_lanes; i++) {
        struct cell *cell = &root->cells[any->lanes[i].column];
        cell->total += repay(&f->debt[type][i], rest[i].count);
        cell->counted_ns += ns * rest[i].counted_ns / span_ns;
    }
}

void fallback_settle(struct sampler *s) {
    struct fallback *f = s->fallback;
    for (size_t type = 0; type < s->plan->n_core_types; type++)
        settle_root(s, type, cgroup_tree_root(s->tree)->account);

    bool is_due = f->generation != cgroup_tree_generation(s->tree) ||
                  (f->left_out > 0 && kernel_now(s->kernel) >= f->retry_ns);
    for (size_t i = 0; i < f->n_leaves; i++)
        is_due |= f->leaves[i]->is_broken;
    if (is_due)
        fallback_open(s);
}
