#include "exporters/status/trends.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/macros.h"

enum {
    UNWATCHED_STEP_US = 15 * 1000 * 1000
};

/* Over less time than this, rotating groups give noise. Just under a second, for timer jitter. */
#define MIN_STEP_S 0.9

#define COVERAGE                                                                                   \
    { "Coverage", "%", TERM_COUNTED, TERM_SECONDS, 100 }

/* Which signals a snapshot has at the places that a kind of subject watches. */
struct view {
    const struct snapshot *snapshot;
    int signals[MAX_WATCHED]; /* -1 where it has none */
    struct observation *rows;
    char (*names)[UNIT_NAME_SIZE]; /* one for each unit */
    size_t n_rows;
};

struct kind {
    size_t capacity;
    void (*observe)(struct view *view);
    const char *watched[MAX_WATCHED];
    struct measure measures[MAX_MEASURES + 1];
};

static struct observation *add_row(struct view *view, uint64_t key, const char *name,
                                   const char *microarch, double seconds,
                                   const struct snapshot_value *values) {
    struct observation *row = &view->rows[view->n_rows++];
    *row = (struct observation){key, name, microarch, seconds};
    for (size_t i = 0; i < MAX_WATCHED; i++)
        row->values[i] = !values || view->signals[i] < 0 ? (struct snapshot_value){NAN, NAN}
                                                         : values[view->signals[i]];
    return row;
}

static void observe_workloads(struct view *view) {
    const struct snapshot *s = view->snapshot;
    for (const struct snapshot_cgroup *c = s->cgroups; c < s->cgroups + s->n_cgroups; c++) {
        const char *microarch = s->core_types[c->core_type].microarch;
        uint64_t key = hash_string(hash_string(HASH_START, c->labels.cgroup), microarch);
        add_row(view, key, c->labels.workload, microarch, c->cpu_seconds, c->values);
    }
}

static void observe_units(struct view *view, enum signal_scope scope) {
    for (size_t i = 0; i < view->snapshot->n_uncore; i++) {
        const struct snapshot_unit *unit = &view->snapshot->uncore[i];
        const char *name = unit_name(unit, view->names[i]);
        if (unit->scope == scope)
            add_row(view, hash_string(HASH_START, name), name, "", unit->enabled_seconds,
                    unit->values);
    }
}

static void observe_sockets(struct view *view) {
    observe_units(view, SCOPE_SOCKET);
}

static void observe_caches(struct view *view) {
    observe_units(view, SCOPE_CACHE);
}

/* The key covers who took part, so that a CPU coming back is a gap and not a spike. */
static void add_part(struct observation *sum, size_t who, double seconds,
                     const struct snapshot_value *value) {
    if (isnan(value->total))
        return;
    sum->key = hash_bytes(sum->key, &who, sizeof(who));
    sum->seconds += seconds;
    sum->values[0].total += value->total;
    sum->values[0].counted_seconds += value->counted_seconds;
}

static void observe_signal(struct view *view, size_t type, size_t k) {
    const struct snapshot *s = view->snapshot;
    const char *name = s->signals[k].name, *microarch = s->core_types[type].microarch;
    uint64_t key = hash_string(hash_string(HASH_START, name), microarch);
    struct observation *sum = add_row(view, key, name, microarch, 0, NULL);
    sum->values[0] = (struct snapshot_value){0};
    for (size_t i = 0; s->signals[k].scope == SCOPE_CPU && i < s->n_cpus; i++)
        if (s->cpus[i].core_type == type)
            add_part(sum, s->cpus[i].cpu, s->cpus[i].enabled_seconds, &s->cpus[i].values[k]);
    for (size_t i = 0; i < s->n_uncore; i++)
        if (s->uncore[i].scope == s->signals[k].scope)
            add_part(sum, i, s->uncore[i].enabled_seconds, &s->uncore[i].values[k]);
    if (sum->key == key)
        sum->values[0].total = NAN;
}

static void observe_signals(struct view *view) {
    for (size_t type = 0; type < view->snapshot->n_core_types; type++)
        for (size_t k = 0; k < view->snapshot->n_signals; k++)
            observe_signal(view, type, k);
}

static const struct kind kinds[SUBJECT_COUNT] = {
    [SUBJECT_WORKLOADS] = {32,
                           observe_workloads,
                           {"cycles", "instructions", "l3_misses", "memory_stall_cycles",
                            "page_faults", "context_switches"},
                           {{"CPUs used", "", TERM_SECONDS, TERM_ELAPSED, 1},
                            {"Instructions per cycle", "", 1, 0, 1},
                            {"L3 misses per 1,000 instructions", "", 2, 1, 1000},
                            {"Cycles stalled on memory", "%", 3, 0, 100},
                            {"Page faults", "/s", 4, TERM_ELAPSED, 1},
                            {"Context switches", "/s", 5, TERM_ELAPSED, 1},
                            COVERAGE}},
    [SUBJECT_SOCKETS] = {64,
                         observe_sockets,
                         {"dram_read_bytes", "dram_write_bytes", "dram_local_requests",
                          "dram_remote_requests"},
                         {{"DRAM reads", "B/s", 0, TERM_SECONDS, 1},
                          {"DRAM writes", "B/s", 1, TERM_SECONDS, 1},
                          {"Local requests", "/s", 2, TERM_SECONDS, 1},
                          {"Remote requests", "/s", 3, TERM_SECONDS, 1},
                          COVERAGE}},
    [SUBJECT_CACHES] = {128,
                        observe_caches,
                        {"shared_l3_accesses", "shared_l3_misses"},
                        {{"L3 lookups", "/s", 0, TERM_SECONDS, 1},
                         {"L3 misses", "/s", 1, TERM_SECONDS, 1},
                         {"Lookups that miss", "%", 1, 0, 100},
                         COVERAGE}},
    [SUBJECT_SIGNALS] = {256,
                         observe_signals,
                         {NULL},
                         {{"Rate", "/s", 0, TERM_ELAPSED, 1}, COVERAGE}},
};

const char *unit_name(const struct snapshot_unit *unit, char name[UNIT_NAME_SIZE]) {
    char socket[16] = "?";
    if (unit->socket >= 0)
        snprintf(socket, sizeof(socket), "%d", unit->socket);
    if (unit->scope == SCOPE_CACHE)
        snprintf(name, UNIT_NAME_SIZE, "Socket %s, cache %d", socket, unit->cache);
    else
        snprintf(name, UNIT_NAME_SIZE, "Socket %s", socket);
    return name;
}

static int find_signal(const struct snapshot *s, const char *name) {
    for (size_t i = 0; name && i < s->n_signals; i++)
        if (strcmp(s->signals[i].name, name) == 0)
            return (int)i;
    return -1;
}

static int record_kind(struct history *history, enum subject subject, const struct snapshot *s) {
    size_t most = subject == SUBJECT_WORKLOADS ? s->n_cgroups
                  : subject == SUBJECT_SIGNALS ? s->n_signals * s->n_core_types
                                               : s->n_uncore;
    _cleanup_free_ void *names = calloc(s->n_uncore + 1, UNIT_NAME_SIZE);
    struct view view = {s, .rows = names ? calloc(most + 1, sizeof(*view.rows)) : NULL, names};
    if (!view.rows)
        return -ENOMEM;
    for (size_t i = 0; i < MAX_WATCHED; i++)
        view.signals[i] = find_signal(s, kinds[subject].watched[i]);
    kinds[subject].observe(&view);
    return history_record(history, s->health.timestamp_seconds, view.rows, view.n_rows);
}

int trends_record(struct trends *trends, const struct snapshot *snapshot) {
    for (int i = 0; i < SUBJECT_COUNT; i++) {
        struct history *history = &trends->histories[i];
        double step = snapshot->health.timestamp_seconds - history->times[HISTORY_POINTS - 1];
        int r = fabs(step) >= MIN_STEP_S ? record_kind(history, i, snapshot) : 0;
        if (r < 0)
            return r;
    }
    trends->due_us = monotonic_us() + UNWATCHED_STEP_US;
    return 0;
}

bool trends_are_due(const struct trends *trends) {
    return monotonic_us() >= trends->due_us;
}

int trends_new(struct trends **ret) {
    struct trends *trends = calloc(1, sizeof(*trends));
    if (!trends)
        return -ENOMEM;
    for (int i = 0; i < SUBJECT_COUNT; i++)
        trends->histories[i] = (struct history){kinds[i].measures, kinds[i].capacity};
    *ret = trends;
    return 0;
}

void trends_free(struct trends *trends) {
    for (int i = 0; trends && i < SUBJECT_COUNT; i++)
        history_done(&trends->histories[i]);
    free(trends);
}
