/* The source that reads each cgroup's own files: pressure, refaults and memory.
 *
 * About once a second a sweep passes over the series, and reads those whose turn has come. Each has
 * its own place in the interval, so every sweep has a like share, and each cgroup is read at even
 * steps. A sweep works in short batches, and gives way to whatever else is due. */
#include "collector/source.h"

#include "collector/cgroupfs/emit.h"

#define LONGEST_SWEEP_PERIOD_NS NS_PER_S
#define BATCH_NS (4 * NS_PER_MS)
/* A pause is nine times its batch, so a backlog takes at most a tenth of a CPU. */
#define PAUSE_FACTOR 9
#define MIN_PAUSE_NS NS_PER_MS
#define MAX_PAUSE_NS NS_PER_S /* for a batch in which the process was stopped */
/* A thorough reading costs twice as much. So many cgroups get one in each interval, by turns, and
 * each gets one at least every so many readings. */
#define THOROUGH_CGROUPS 50
#define MAX_THOROUGH_EVERY 20
/* A reading is served for two intervals, and this much more for a sweep that runs late. */
#define GRACE_NS (10 * NS_PER_S)

struct cgroupfs_source {
    struct kernel *kernel;
    struct cgroup_view *cgroups;
    const struct config *config;
    uint64_t interval_ns; /* as of the last start; 0 when off */

    uint64_t now_ns;
    uint64_t due_ns;   /* of the next batch; UINT64_MAX until a sample has found the cgroups */
    uint64_t sweep_ns; /* when the sweep was due to begin */
    size_t next_series;

    struct branches branches;
    struct memory_nodes nodes;
    unsigned nodes_version;
    uint64_t nodes_due_ns;
};

static void *create(struct kernel *kernel, struct cgroup_view *cgroups) {
    struct cgroupfs_source *s = calloc(1, sizeof(*s));
    if (!s)
        return NULL;
    s->kernel = kernel;
    s->cgroups = cgroups;
    s->due_ns = UINT64_MAX;
    return s;
}

static int configure(void *self, const struct config *config, UNUSED struct problem *problem) {
    ((struct cgroupfs_source *)self)->config = config;
    return 0;
}

static void start(void *self) {
    struct cgroupfs_source *s = self;
    if (s->interval_ns != s->config->cgroups.kernel_stats_interval_ns)
        s->due_ns = UINT64_MAX;
    s->interval_ns = s->config->cgroups.kernel_stats_interval_ns;
}

static uint64_t deadline(const void *self) {
    return ((const struct cgroupfs_source *)self)->due_ns;
}

/* Memory can be plugged in and out. After a failure the nodes stay as they were. */
static void follow_nodes(struct cgroupfs_source *s) {
    struct memory_nodes nodes;
    if (s->now_ns < s->nodes_due_ns || memory_nodes_read(s->kernel, &nodes) < 0)
        return;
    s->nodes_due_ns = s->now_ns + s->interval_ns;
    if (nodes.n != s->nodes.n || memcmp(nodes.ids, s->nodes.ids, nodes.n * sizeof(int)) != 0) {
        s->nodes = nodes;
        s->nodes_version++;
    }
}

/* Numbers a cgroup's turns to be read. */
static uint64_t turn_at(const struct cgroupfs_source *s, const struct stats_record *r,
                        uint64_t ns) {
    return (ns + r->phase) / s->interval_ns;
}

static bool is_due(const struct cgroupfs_source *s, const struct cgroup_series *series) {
    const struct stats_record *r = series->kernel_stats;
    return !r || r->is_interrupted || r->cgroup_id != cgroup_series_id(series) ||
           turn_at(s, r, s->sweep_ns) != turn_at(s, r, r->sweep_ns);
}

static bool is_thorough_due(const struct cgroupfs_source *s, const struct cgroup_tree *tree,
                            const struct cgroup_series *series) {
    const struct stats_record *r = series->kernel_stats;
    size_t every = MIN(howmany(cgroup_tree_size(tree), THOROUGH_CGROUPS), MAX_THOROUGH_EVERY);
    return r->is_interrupted || r->cgroup_id != cgroup_series_id(series) ||
           turn_at(s, r, s->sweep_ns) / every != turn_at(s, r, r->sweep_ns) / every;
}

/* A cgroup's files include its descendants. So that sums stay true, no two series may both take
 * what happened in the same span: the one that has had a turn in between keeps it. */
static void avoid_overlap(struct cgroupfs_source *s, struct cgroup_tree *tree,
                          const struct cgroup_series *series, struct stats_record *record) {
    bool continues = record->reading.read_ns && record->cgroup_id == cgroup_series_id(series);
    for (struct cgroup_series *above = cgroup_tree_parent(tree, series); above;
         above = cgroup_tree_parent(tree, above)) {
        cgroup_view_inherit_totals(s->cgroups, above);
        struct stats_record *ancestor = above->kernel_stats;
        if (ancestor && continues && ancestor->reading.read_ns > record->reading.read_ns)
            stats_record_interrupt(record);
        if (ancestor)
            stats_record_interrupt(ancestor);
    }
}

/* Without memory, the next sweep tries again. */
static void read_cgroup(struct cgroupfs_source *s, struct cgroup_tree *tree,
                        const struct stats_reader *reader, struct cgroup_series *series) {
    cgroup_view_inherit_totals(s->cgroups, series);
    if (stats_record_reserve(&series->kernel_stats, series->path, s->nodes.n) < 0)
        return;
    struct stats_record *record = series->kernel_stats;
    avoid_overlap(s, tree, series, record);
    stats_record_update(record, reader, series->path, is_thorough_due(s, tree, series));
    record->cgroup_id = cgroup_series_id(series);
    record->sweep_ns = s->sweep_ns;
    record->nodes_version = s->nodes_version;
}

/* Reads at least one cgroup that is due, and more until `end_ns`. Says whether the sweep is over.
 * The series may be reordered between batches; one that is passed over is due in the next sweep. */
static bool read_batch(struct cgroupfs_source *s, struct cgroup_tree *tree, uint64_t end_ns) {
    _cleanup_(stats_reader_close) struct stats_reader reader = {
        s->kernel, cgroup_view_hierarchy(s->cgroups), &s->nodes, &s->branches, s->sweep_ns};
    stats_reader_open(&reader);
    while (s->next_series < cgroup_tree_size(tree)) {
        struct cgroup_series *series = cgroup_tree_at(tree, s->next_series++);
        if (!is_due(s, series) || !cgroup_tree_is_innermost(tree, series))
            continue;
        read_cgroup(s, tree, &reader, series);
        if (kernel_now(s->kernel) >= end_ns)
            return false;
    }
    return true;
}

/* Sweeps stay on one grid, and a whole number of them make up the interval. */
static void plan_next_sweep(struct cgroupfs_source *s, uint64_t after_ns) {
    uint64_t period_ns = s->interval_ns / howmany(s->interval_ns, LONGEST_SWEEP_PERIOD_NS);
    s->sweep_ns += ((after_ns - s->sweep_ns) / period_ns + 1) * period_ns;
    s->due_ns = s->sweep_ns;
    s->next_series = 0;
}

static void sweep(struct cgroupfs_source *s, struct cgroup_tree *tree, uint64_t yield_ns) {
    uint64_t start_ns = kernel_now(s->kernel);
    follow_nodes(s);
    bool is_over = read_batch(s, tree, MIN(start_ns + BATCH_NS, yield_ns));
    uint64_t end_ns = kernel_now(s->kernel);
    s->due_ns = end_ns + MIN(MAX(PAUSE_FACTOR * (end_ns - start_ns), MIN_PAUSE_NS), MAX_PAUSE_NS);
    if (is_over)
        plan_next_sweep(s, s->due_ns);
}

static void run(void *self, const struct tick *tick) {
    struct cgroupfs_source *s = self;
    struct cgroup_tree *tree = s->interval_ns ? cgroup_view_tree(s->cgroups) : NULL;
    s->now_ns = tick->now_ns;
    if (!tree) {
        s->due_ns = UINT64_MAX;
    } else if (tick->is_sample && s->due_ns == UINT64_MAX) {
        s->due_ns = s->sweep_ns = tick->now_ns + MIN_PAUSE_NS;
        s->next_series = 0;
    } else if (!tick->is_sample && tick->now_ns >= s->due_ns) { /* a sample is published first */
        sweep(s, tree, tick->yield_ns);
    }
}

static void emit(const void *self, struct metrics *table) {
    const struct cgroupfs_source *s = self;
    const struct cgroup_tree *tree = cgroup_view_tree(s->cgroups);
    uint64_t oldest_ns = s->now_ns - MIN(s->now_ns, 2 * s->interval_ns + GRACE_NS);
    if (tree && s->interval_ns)
        stats_emit(&(struct stats_scope){tree, &s->nodes, s->nodes_version, oldest_ns}, table);
}

const struct source_ops cgroupfs_source = {
    .create = create,
    .free = free,
    .configure = configure,
    .start = start,
    .deadline = deadline,
    .run = run,
    .emit = emit,
};
