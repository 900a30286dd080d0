/* Lays the totals out as a snapshot, in one block of memory that is reused. */
#include <math.h>
#include <string.h>

#include "collector/perf/fallback.h"
#include "collector/perf/health.h"
#include "collector/perf/status.h"
#include "collector/perf/units.h"

struct builder {
    struct sampler *sampler;
    struct snapshot *snapshot;
    char *next;
};

static void *take(struct builder *b, size_t n, size_t size) {
    return TAKE(b->next, b->next + n * size);
}

static size_t n_series(const struct sampler *s) {
    return s->mode == CGROUP_MODE_OFF ? 0 : cgroup_tree_size(s->tree);
}

static bool reserve(struct sampler *s) {
    size_t n_signals = s->plan->n_signals, n_types = s->plan->n_core_types;
    size_t values = n_signals * sizeof(struct snapshot_value);
    size_t size =
        n_signals * sizeof(struct snapshot_signal) +
        n_types * (sizeof(struct snapshot_core_type) + n_signals * sizeof(struct snapshot_source)) +
        s->n_stations * (sizeof(struct snapshot_cpu) + values) +
        n_series(s) * n_types * (sizeof(struct snapshot_cgroup) + values) +
        s->n_uncore * (sizeof(struct snapshot_unit) + values);
    if (size <= s->snapshot_capacity && size >= s->snapshot_capacity / 4)
        return true;
    free(s->snapshot_memory);
    s->snapshot_memory = malloc(size + size / 4);
    s->snapshot_capacity = s->snapshot_memory ? size + size / 4 : 0;
    return s->snapshot_memory;
}

static struct snapshot_value *absent_values(struct builder *b) {
    struct snapshot_value *values = take(b, b->snapshot->n_signals, sizeof(*values));
    for (size_t i = 0; i < b->snapshot->n_signals; i++)
        values[i] = (struct snapshot_value){NAN, NAN};
    return values;
}

static struct cell *cell_at(struct account *account, size_t column) {
    return account && column < account->n_cells ? &account->cells[column] : NULL;
}

static struct snapshot_value value_of(const struct cell *cell, bool is_withdrawn) {
    return (struct snapshot_value){cell->measured && !is_withdrawn ? floor(cell->total) : NAN,
                                   cell->counted_ns / NS_PER_S};
}

static void add_signals(struct builder *b) {
    const struct plan *plan = b->sampler->plan;
    struct snapshot *out = b->snapshot;
    out->n_signals = plan->n_signals;
    out->signals = take(b, plan->n_signals, sizeof(*out->signals));
    for (size_t i = 0; i < plan->n_signals; i++) {
        const struct plan_signal *signal = &plan->signals[i];
        out->signals[i] = (struct snapshot_signal){signal->name, signal->help, signal->scope};
    }
    out->n_core_types = plan->n_core_types;
    out->core_types = take(b, plan->n_core_types, sizeof(*out->core_types));
    for (size_t t = 0; t < plan->n_core_types; t++) {
        struct snapshot_source *formulas = take(b, plan->n_signals, sizeof(*formulas));
        out->core_types[t] = (struct snapshot_core_type){plan->core_types[t].microarch, formulas};
        for (size_t i = 0; i < plan->n_signals; i++) {
            formulas[i] = status_of(b->sampler, t, i);
            if (b->sampler->fallback)
                fallback_describe(&plan->core_types[t], i, &formulas[i]);
        }
    }
}

static void add_cpus(struct builder *b) {
    const struct sampler *s = b->sampler;
    b->snapshot->cpus = take(b, s->n_stations, sizeof(struct snapshot_cpu));
    STATION_FOREACH (station, s) {
        if (!cpuset_has(&s->host->online, station->cpu))
            continue;
        const struct host_cpu *where = &s->host->cpus[station->cpu];
        struct snapshot_value *values = absent_values(b);
        b->snapshot->cpus[b->snapshot->n_cpus++] = (struct snapshot_cpu){
            .cpu = station->cpu,
            .core = where->core,
            .socket = where->socket,
            .numa_node = where->numa_node,
            .core_type = station->core_type,
            .enabled_seconds = station->enabled_ns / NS_PER_S,
            .attribution_seconds =
                s->mode == CGROUP_MODE_BPF ? station->attribution_ns / NS_PER_S : NAN,
            .values = values,
        };
        for (size_t i = 0; i < station->place.n_lanes; i++) {
            size_t signal = station->recipes[i].signal;
            values[signal] =
                value_of(&station->place.account->cells[station->place.lanes[i].column],
                         health_of_signal(station, signal) != STATUS_COUNTING);
        }
    }
}

/* A bit for each signal that at least one CPU of the kind is counting. */
static uint64_t counted_somewhere(const struct sampler *s, size_t type) {
    uint64_t signals = 0;
    STATION_FOREACH (station, s)
        for (size_t i = 0; station->core_type == type && i < station->place.n_lanes; i++)
            if (health_of_signal(station, station->recipes[i].signal) == STATUS_COUNTING)
                signals |= 1ULL << station->recipes[i].signal;
    return signals;
}

/* A cgroup's series is withdrawn from when it runs where a signal is not counted, until that
 * signal is counted everywhere again. Cgroups that stay on good CPUs keep theirs. */
static void add_cgroup(struct builder *b, struct cgroup_series *series, size_t type,
                       uint64_t counted) {
    const struct sampler *s = b->sampler;
    const struct cell *time = cell_at(series->totals, s->columns.of_time[type]);
    if (!time || (!time->measured && series != cgroup_tree_root(s->tree)))
        return;
    struct snapshot_value *values = absent_values(b);
    b->snapshot->cgroups[b->snapshot->n_cgroups++] =
        (struct snapshot_cgroup){series->labels, type, time->counted_ns / NS_PER_S, values};
    for (size_t i = 0; i < s->plan->n_signals; i++) {
        struct cell *cell = cell_at(series->totals, s->columns.of_signal[type][i]);
        if (!cell || s->plan->core_types[type].formulas[i].group < 0)
            continue;
        if (b->snapshot->core_types[type].formulas[i].status == STATUS_COUNTING)
            cell->withdrawn = false;
        values[i] = value_of(cell, cell->withdrawn || !(counted >> i & 1));
    }
}

static void add_cgroups(struct builder *b) {
    const struct sampler *s = b->sampler;
    size_t n_types = s->plan->n_core_types, n = n_series(s);
    uint64_t counted[PLAN_MAX_CORE_TYPES];
    for (size_t t = 0; t < n_types; t++)
        counted[t] = counted_somewhere(s, t);
    b->snapshot->cgroups = take(b, n * n_types, sizeof(struct snapshot_cgroup));
    for (size_t i = 0; i < n; i++) {
        struct cgroup_series *series = cgroup_tree_at(s->tree, i);
        for (size_t t = 0; t < n_types && cgroup_tree_serves(s->tree, series); t++)
            add_cgroup(b, series, t, counted[t]);
    }
}

static void add_units(struct builder *b) {
    const struct sampler *s = b->sampler;
    b->snapshot->uncore = take(b, s->n_uncore, sizeof(struct snapshot_unit));
    for (size_t u = 0; u < s->n_uncore; u++) {
        const struct unit *unit = &s->uncore[u];
        struct snapshot_value *values = absent_values(b);
        bool is_open = false;
        for (size_t i = 0; i < s->plan->n_signals; i++) {
            if (s->plan->signals[i].scope != unit->scope || !unit_sum(s, unit, i).n_instances)
                continue;
            const struct cell *cell = &unit->account->cells[s->columns.of_signal[0][i]];
            values[i] = value_of(cell, cell->withdrawn);
            is_open = true;
        }
        if (is_open)
            b->snapshot->uncore[b->snapshot->n_uncore++] = (struct snapshot_unit){
                unit->scope, unit->socket, unit->cache, unit->enabled_ns / NS_PER_S, values};
    }
}

struct snapshot *sampler_snapshot(struct sampler *s) {
    static const char *const modes[] = {
        [CGROUP_MODE_BPF] = "bpf", [CGROUP_MODE_PERF] = "perf", [CGROUP_MODE_OFF] = "off"};
    if (!reserve(s))
        return NULL;
    s->snapshot = (struct snapshot){.cgroup_mode = modes[s->mode], .health = s->health};
    struct snapshot_health *health = &s->snapshot.health;
    health->interval_seconds = (double)s->config->interval_ns / NS_PER_S;
    if (s->mode != CGROUP_MODE_OFF) {
        health->cgroup_view_is_partial = s->hierarchy.partial;
        health->cgroups_folded = s->fallback ? fallback_folded(s) : cgroup_tree_folded(s->tree);
        health->cgroups_hidden = cgroup_tree_hidden(s->tree);
    }
    struct builder b = {s, &s->snapshot, s->snapshot_memory};
    add_signals(&b);
    add_cpus(&b);
    add_cgroups(&b);
    add_units(&b);
    return &s->snapshot;
}
