#include "tests/support/sample_metrics.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "exporters/prometheus/scrape.h"

#define MAX_SIGNALS 64

static void require(bool condition) {
    if (!condition)
        abort();
}

static void *allocate(size_t n, size_t size) {
    void *memory = calloc(n + 1, size);
    require(memory);
    return memory;
}

static struct count *random_values(size_t n, uint64_t *seed) {
    struct count *values = allocate(n, sizeof(*values));
    for (size_t i = 0; i < n; i++)
        values[i] =
            (struct count){floor(pow(10, 3 + 9 * random_unit(seed))), 1000 * random_unit(seed)};
    return values;
}

static struct sample_labels service_labels(size_t number) {
    enum {
        SIZE = 64
    };
    char *path = allocate(SIZE, 1);
    snprintf(path, SIZE, "/system.slice/worker-%zu.service", number);
    const char *unit = strrchr(path, '/') + 1;
    return (struct sample_labels){.cgroup = path, .workload = unit, .unit = unit};
}

struct sample *sample_new(size_t n_cpus, size_t n_cgroups, size_t n_signals, size_t group_size) {
    uint64_t seed = 1;
    struct sample *s = allocate(1, sizeof(*s));
    *s = (struct sample){
        .cgroup_mode = "bpf",
        .health = {.samples = 1000, .interval_seconds = 1, .timestamp_seconds = 1.8e9},
        .signals = allocate(n_signals, sizeof(*s->signals)),
        .core_types = allocate(1, sizeof(*s->core_types)),
        .cpus = allocate(n_cpus, sizeof(*s->cpus)),
        .cgroups = allocate(n_cgroups, sizeof(*s->cgroups)),
        .n_signals = n_signals,
        .n_core_types = 1,
        .n_cpus = n_cpus,
        .n_cgroups = n_cgroups,
    };
    struct sample_report *reports = allocate(n_signals, sizeof(*reports));
    s->core_types[0] = (struct sample_core_type){"skylakex", reports};
    for (size_t i = 0; i < n_signals; i++) {
        const struct signal_definition *signal = &signal_definitions[i];
        const char *group = signal_definitions[i - i % group_size].name;
        s->signals[i] = (struct sample_signal){signal->name, signal->help, SCOPE_CPU};
        reports[i] =
            (struct sample_report){STATUS_COUNTING, FIDELITY_DIRECT, "", "EVENT", "", group};
    }
    for (int i = 0; i < (int)n_cpus; i++)
        s->cpus[i] = (struct sample_cpu){
            i, i / 2, 0, 0, 0, 1000.000123, random_unit(&seed), random_values(n_signals, &seed)};
    for (size_t i = 0; i < n_cgroups; i++) {
        s->cgroups[i] = (struct sample_cgroup){service_labels(i), 0, 1000 * random_unit(&seed)};
        s->cgroups[i].values = random_values(n_signals, &seed);
    }
    return s;
}

void sample_free(struct sample *s) {
    for (size_t i = 0; i < s->n_cpus; i++)
        free(s->cpus[i].values);
    for (size_t i = 0; i < s->n_cgroups; i++) {
        free((char *)s->cgroups[i].labels.cgroup);
        free(s->cgroups[i].values);
    }
    free(s->core_types[0].reports);
    free(s->core_types);
    free(s->signals);
    free(s->cpus);
    free(s->cgroups);
    free(s);
}

static void count_steadily(const struct sample *s, struct count *values, double seconds) {
    for (size_t i = 0; i < s->n_signals; i++) {
        values[i].total += floor(1e9 * seconds / (double)(i + 1));
        values[i].counted_seconds += seconds / 2;
    }
}

void sample_pass(struct sample *s, double seconds) {
    static const double digest[DIGEST_COUNT] = {15, 0.02, 0, 0.01, 3, 4e8, 1e8, 2e8, 6e8, 5e8};
    static const struct neighbourhood neighbourhood = {
        1e12, NAN, {{"a.service", 0.3}, {"b.service", 0.2}, {"c.service", 0.1}}};
    s->health.timestamp_seconds += seconds;
    for (size_t i = 0; i < s->n_cpus; i++) {
        s->cpus[i].enabled_seconds += seconds;
        count_steadily(s, s->cpus[i].values, seconds);
    }
    for (size_t i = 0; i < s->n_cgroups; i++) {
        double used = seconds * (double)s->n_cpus / (double)s->n_cgroups * (i % 10 ? 1.0 / 9 : 9);
        s->cgroups[i].cpu_seconds += used;
        s->cgroups[i].digest = digest;
        s->cgroups[i].neighbourhood = &neighbourhood;
        count_steadily(s, s->cgroups[i].values, used);
    }
}

#define NONE                                                                                       \
    { NAN, NAN }

enum {
    N_VARIED_SIGNALS = 6
};

struct varied {
    struct sample sample;
    struct sample_signal signals[N_VARIED_SIGNALS];
    struct sample_report reports[2][N_VARIED_SIGNALS];
    struct count values[8][N_VARIED_SIGNALS];
    struct sample_core_type core_types[2];
    struct sample_cpu cpus[2];
    struct sample_cgroup cgroups[4];
    struct sample_uncore uncore[2];
};

static struct varied v;

/* clang-format off */
static const struct varied pristine = {
    .sample = {"bpf",
                 {.samples = 60, .samples_missed = 1, .cgroups_folded = 7, .cgroups_hidden = 2,
                  .hidden_seconds = 1.25, .interval_seconds = 0.5,
                  .timestamp_seconds = 1800000000.25, .sampling_seconds = 0.03,
                  .attribution_seconds = 0.002},
                 {.last_reload_successful = true, .start_time_seconds = 1799999970,
                  .sampler = {0.1875, 3072000, 5120000, 22, 1024},
                  .server = {0.0625, 1024000, 3072000, 8, 512}},
                 v.signals, v.core_types, v.cpus, v.cgroups, v.uncore, N_VARIED_SIGNALS, 2, 2, 4, 2},
    .signals = {
        {"cycles", "Core cycles.", SCOPE_CPU},
        {"instructions", "Instructions.", SCOPE_CPU},
        {"l3_misses", "Misses.", SCOPE_CPU},
        {"custom_odd", "A \"quoted\" <b>help</b> with a \\ and\na second line.", SCOPE_CPU},
        {"dram_read_bytes", "Bytes read.", SCOPE_SOCKET},
        {"shared_l3_misses", "Shared misses.", SCOPE_CACHE},
    },
    .reports = {{
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "CYCLES", "", "cycles"},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "RETIRED", "", "cycles"},
        {STATUS_COUNTING, FIDELITY_APPROXIMATE, "", "A + B", "Includes prefetches.", "l3_misses"},
        {STATUS_STARVED, FIDELITY_DIRECT, "another program holds the counters", "cpu/event=1/", "",
         "custom_odd"},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "CAS_READ", "", "dram_read_bytes"},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "L3_MISS", "", "shared_l3_misses"},
    }, {
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "CYCLES", "", "cycles"},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "RETIRED", "", "cycles"},
        {STATUS_UNSUPPORTED, FIDELITY_UNSUPPORTED, "this core has no such event", "", "", ""},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "cpu/event=1/", "", "custom_odd"},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "CAS_READ", "", "dram_read_bytes"},
        {STATUS_COUNTING, FIDELITY_DIRECT, "", "L3_MISS", "", "shared_l3_misses"},
    }},
    .values = {
        {{9007199254740992, 30}, {2000, 30}, {30, 10.125}, NONE, NONE, NONE},
        {{500, 30}, {0, 30}, NONE, {4, 29.5}, NONE, NONE},
        {{100, 1.5}, {200, 1.5}, {3, 0.5}, NONE, NONE, NONE},
        {{300, 20}, {600, 20}, {9, 7}, NONE, NONE, NONE},
        {{400, 2}, {100, 2}, NONE, {1, 2}, NONE, NONE},
        {{1, 1e-9}, {2, 1e-9}, {0, 0}, NONE, NONE, NONE},
        {NONE, NONE, NONE, NONE, {64000, 30}, NONE},
        {NONE, NONE, NONE, NONE, NONE, {77, 15}},
    },
    .core_types = {{"big", v.reports[0]}, {"little", v.reports[1]}},
    .cpus = {{0, 0, 0, 0, 0, 30, 0.002, v.values[0]}, {2, 8, 0, -1, 1, 30, NAN, v.values[1]}},
    .cgroups = {
        {{"/", "/"}, 0, 1.5, v.values[2]},
        {{"/kubepods/pod1/c0ffee", "shop/cart/app", "shop", "cart-5d9-x", "app", NULL,
          "containerd://c0ffee", "1"}, 0, 20, v.values[3]},
        {{"/kubepods/pod1/c0ffee", "shop/cart/app", "shop", "cart-5d9-x", "app", NULL,
          "containerd://c0ffee", "1"}, 1, 2, v.values[4]},
        {{"/a\\x2db\"<script>\xc3\xa9\xff", "<script>\"a\"&b", .unit = "a\\x2db.scope"},
         0, 1e-9, v.values[5]},
    },
    .uncore = {{LEVEL_SOCKET, 1, -1, 30, v.values[6]}, {LEVEL_CACHE, 1, 3, 30, v.values[7]}},
};
/* clang-format on */

struct sample *sample_varied(void) {
    v = pristine;
    return &v.sample;
}

/* The signals of one level. */
struct columns {
    struct level_signal signals[MAX_SIGNALS];
    size_t indexes[MAX_SIGNALS], n;
};

static bool leads_group(const struct sample *s, size_t core_type, size_t signal) {
    return strcmp(s->core_types[core_type].reports[signal].group, s->signals[signal].name) == 0;
}

static struct columns begin_level(const struct sample *s, struct metrics *m, enum level level) {
    struct columns c = {0};
    for (size_t i = 0; i < s->n_signals; i++) {
        if (s->signals[i].scope != level_definitions[level].scope)
            continue;
        bool leads = false;
        for (size_t type = 0; type < s->n_core_types; type++)
            leads |= leads_group(s, type, i);
        c.indexes[c.n] = i;
        c.signals[c.n++] = (struct level_signal){s->signals[i].name, s->signals[i].help, leads};
    }
    level_begin(m, level, c.signals, c.n);
    return c;
}

static void set_row(const struct sample *s, struct metrics *m, const struct columns *c,
                    size_t core_type, double seconds, const struct count *values) {
    struct count counts[MAX_SIGNALS];
    for (size_t i = 0; i < c->n; i++) {
        counts[i] = values[c->indexes[i]];
        if (c->signals[i].leads_group && s->n_core_types > 1 &&
            !leads_group(s, core_type, c->indexes[i]))
            counts[i].counted_seconds = NAN;
    }
    level_set_row(m, c->signals, c->n, seconds, counts);
}

static void begin_family(struct metrics *m, const char *name, enum metric_type type,
                         const char *help) {
    metrics_begin_family(m, &(struct metric_family){name, type, help});
}

/* clang-format off */
#define MICROARCH(row) {"microarch", s->core_types[(row)->core_type].microarch}
#define CPU(c) {"cpu", LABEL_NUMBER((c)->cpu)}, MICROARCH(c)
#define CGROUP(l) {"cgroup", (l).cgroup}, {"workload", (l).workload}, \
    {"namespace", (l).namespace}, {"pod", (l).pod}, {"container", (l).container}
/* clang-format on */

static void emit_cpus(const struct sample *s, struct metrics *m) {
    const struct sample_cpu *c, *end = s->cpus + s->n_cpus;
    struct columns columns = begin_level(s, m, LEVEL_CPU);
    for (c = s->cpus; c < end; c++) {
        metrics_add_row(m, LABELS(CPU(c)));
        set_row(s, m, &columns, c->core_type, c->enabled_seconds, c->values);
    }
    begin_family(m, "memstall_cpu_attribution_seconds_total", METRIC_COUNTER,
                 "Time that this CPU spent charging counts to cgroups.");
    for (c = s->cpus; c < end; c++)
        metrics_add_series(m, LABELS(CPU(c)), c->attribution_seconds);
    begin_family(m, "memstall_cpu_info", METRIC_INFO, "Where each CPU is.");
    for (c = s->cpus; c < end; c++)
        metrics_add_series(m,
                           LABELS(CPU(c), {"core", LABEL_NUMBER(c->core)},
                                  {"socket", LABEL_NUMBER(c->socket)},
                                  {"numa_node", LABEL_NUMBER(c->numa_node)}),
                           1);
}

static void emit_cgroups(const struct sample *s, struct metrics *m) {
    const struct sample_cgroup *g, *end = s->cgroups + s->n_cgroups;
    struct columns columns = begin_level(s, m, LEVEL_CGROUP);
    for (g = s->cgroups; g < end; g++) {
        metrics_add_row(m, LABELS(CGROUP(g->labels), MICROARCH(g)));
        set_row(s, m, &columns, g->core_type, g->cpu_seconds, g->values);
    }
    begin_family(m, "memstall_cgroup_info", METRIC_INFO, "What each cgroup is.");
    for (g = s->cgroups; g < end; g++)
        if (g == s->cgroups || strcmp(g->labels.cgroup, g[-1].labels.cgroup) != 0)
            metrics_add_series(m,
                               LABELS(CGROUP(g->labels), {"unit", g->labels.unit},
                                      {"container_id", g->labels.container_id},
                                      {"uid", g->labels.uid}),
                               1);
    begin_family(m, "memstall_cgroup_mode", METRIC_GAUGE,
                 "1 for the way in which counts are charged to cgroups.");
    metrics_add_series(m, LABELS({"mode", s->cgroup_mode}), 1);
}

static void emit_details(const struct sample *s, struct metrics *m) {
    const struct sample_cgroup *g, *end = s->cgroups + s->n_cgroups;
    digest_begin(m);
    for (g = s->cgroups; g < end; g++)
        if (g->digest)
            digest_add(m, g->labels.cgroup, g->digest);
    begin_family(m, NEIGHBOUR_FILLS_FAMILY, METRIC_COUNTER, "Neighbours' fills.");
    for (g = s->cgroups; g < end; g++)
        if (g->neighbourhood)
            metrics_add_series(m, LABELS(CGROUP(g->labels), MICROARCH(g)),
                               g->neighbourhood->fills_total);
    begin_family(m, NEIGHBOUR_SHARE_FAMILY, METRIC_GAUGE, "A neighbour's part of them.");
    for (g = s->cgroups; g < end; g++)
        for (size_t i = 0; g->neighbourhood && i < MAX_NEIGHBOURS; i++) {
            const struct cache_neighbour *n = &g->neighbourhood->neighbours[i];
            if (n->name)
                metrics_add_series(
                    m, LABELS(CGROUP(g->labels), MICROARCH(g), {"neighbour", n->name}), n->share);
        }
}

static void emit_uncore(const struct sample *s, struct metrics *m, enum level level) {
    struct columns columns = begin_level(s, m, level);
    for (const struct sample_uncore *u = s->uncore; u < s->uncore + s->n_uncore; u++) {
        if (u->level != level)
            continue;
        metrics_add_row(
            m, LABELS({"socket", LABEL_NUMBER(u->socket)}, {"cache", LABEL_NUMBER(u->cache)}));
        set_row(s, m, &columns, 0, u->enabled_seconds, u->values);
    }
}

static void emit_reports(const struct sample *s, struct metrics *m) {
    struct signal_report reports[2 * MAX_SIGNALS];
    size_t n = 0;
    for (size_t type = 0; type < s->n_core_types; type++)
        for (size_t i = 0; i < s->n_signals; i++) {
            const struct sample_report *r = &s->core_types[type].reports[i];
            reports[n++] = (struct signal_report){
                .signal = s->signals[i].name,
                .microarch = s->core_types[type].microarch,
                .status = r->status,
                .fidelity = r->fidelity,
                .event = r->event,
                .group = r->group,
                .help = s->signals[i].help,
                .reason = r->reason,
                .note = r->note,
                .caveat = "",
                .scope = s->signals[i].scope,
            };
        }
    signal_reports_add(m, reports, n);
}

static void emit_health(const struct sample_health *h, struct metrics *m) {
    metrics_add_value(m, "memstall_samples_total", METRIC_COUNTER, h->samples, "Samples taken.");
    metrics_add_value(m, "memstall_samples_missed_total", METRIC_COUNTER, h->samples_missed,
                      "Samples skipped because the sampler ran late.");
    metrics_add_value(m, "memstall_sample_interval_seconds", METRIC_GAUGE, h->interval_seconds,
                      "Time between samples, as configured.");
    metrics_add_value(m, "memstall_last_sample_timestamp_seconds", METRIC_GAUGE,
                      h->timestamp_seconds, "Unix time of the sample being served.");
    metrics_add_value(m, "memstall_sampling_seconds_total", METRIC_COUNTER, h->sampling_seconds,
                      "Time spent sampling and rotating groups.");
    metrics_add_value(m, "memstall_attribution_seconds_total", METRIC_COUNTER,
                      h->attribution_seconds,
                      "Time that all CPUs spent charging counts to cgroups.");
    metrics_add_value(m, "memstall_attribution_overflow_seconds_total", METRIC_COUNTER,
                      h->overflow_seconds,
                      "CPU time whose cgroup could not be recorded because the BPF map was full.");
    metrics_add_value(m, "memstall_cgroups_folded", METRIC_GAUGE, h->cgroups_folded,
                      "Live cgroups whose work is counted in an ancestor.");
    metrics_add_value(m, "memstall_cgroups_hidden", METRIC_GAUGE, h->cgroups_hidden,
                      "Cgroups that have run and qualify for a series, but found no room for one.");
    metrics_add_value(m, "memstall_cgroups_hidden_cpu_seconds_total", METRIC_COUNTER,
                      h->hidden_seconds,
                      "CPU time of the cgroups that found no room for a series.");
    metrics_add_value(m, "memstall_cgroup_view_partial", METRIC_GAUGE, h->cgroup_view_is_partial,
                      "1 if only a part of the host's cgroup tree is visible.");
}

void sample_emit(const struct sample *s, struct metrics *m) {
    emit_cpus(s, m);
    emit_cgroups(s, m);
    emit_details(s, m);
    emit_uncore(s, m, LEVEL_SOCKET);
    emit_uncore(s, m, LEVEL_CACHE);
    emit_reports(s, m);
    emit_health(&s->health, m);
    process_metrics_add_sampler(m, &s->process.sampler, s->process.start_time_seconds,
                                s->process.last_reload_successful);
}

struct metrics *sample_metrics(const struct sample *s) {
    struct metrics *m = metrics_new();
    require(m);
    sample_emit(s, m);
    require(metrics_error(m) == 0);
    return m;
}

void sample_render(const struct sample *s, enum format format, bool compress, struct buffer *out) {
    _cleanup_(metrics_freep) struct metrics *m = sample_metrics(s), *own = metrics_new();
    require(own);
    process_metrics_add_server(own, m, &s->process.server, 0);
    require(metrics_error(own) == 0);
    require(scrape_render((const struct metrics *[]){m, own}, 2, format, compress, out) == 0);
}
