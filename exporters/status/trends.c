#include "exporters/status/trends.h"

#include "base/clock.h"
#include "collector/metrics/signal_reports.h"

#define UNWATCHED_STEP_NS (15 * NS_PER_S)
#define MAX_FIXED 12 /* columns before the ratios, or after them */

#define PERCENT .is_percentage = true
#define COVERAGE "Coverage", MEASURE_COVERAGE, PERCENT

static const struct measure signal_measures[2] = {{"Whole host", MEASURE_HOST_RATE}, {COVERAGE}};

/* The measures are `first`, the ratios that ask for a column or a mark, `last`, and the coverage.
 */
static const struct trend_definition {
    enum level level;
    const char *by;            /* as in struct rates_query */
    const char *name, *detail; /* the labels that name a subject */
    size_t capacity;
    struct measure first[MAX_FIXED + 1], last[MAX_FIXED + 1];
} definitions[TRENDS_SIGNALS] = {
    [TRENDS_WORKLOADS] =
        {LEVEL_CGROUP, "workload", "workload", "microarch", 32,
         .first = {{"CPUs used", MEASURE_CPU_TIME}},
         .last = {{"L2 fills", MEASURE_RATE, "l2_fills"},
                  {"Neighbours' fills", MEASURE_NEIGHBOUR_FILLS},
                  {"CPU pressure", MEASURE_PRESSURE, PERCENT, .field = DIGEST_CPU_PRESSURE},
                  {"Memory pressure", MEASURE_PRESSURE, PERCENT, .field = DIGEST_MEMORY_PRESSURE},
                  {"I/O pressure", MEASURE_PRESSURE, PERCENT, .field = DIGEST_IO_PRESSURE},
                  {"Refaults", MEASURE_REFAULTS},
                  {"Major faults", MEASURE_RATE, "major_page_faults"},
                  {"In huge pages", MEASURE_HUGE_PAGES, PERCENT},
                  {"On other nodes", MEASURE_OTHER_NODES, PERCENT},
                  {"Page faults", MEASURE_RATE, "page_faults"},
                  {"Context switches", MEASURE_RATE, "context_switches"}}},
    [TRENDS_SOCKETS] = {LEVEL_SOCKET, NULL, "socket", "cache", 64,
                        .first = {{"DRAM reads", MEASURE_RATE, "dram_read_bytes"},
                                  {"DRAM writes", MEASURE_RATE, "dram_write_bytes"},
                                  {"DRAM reads and writes", MEASURE_RATE, "dram_bytes",
                                   .stands_in_for = "dram_read_bytes"},
                                  {"Local requests", MEASURE_RATE, "dram_local_requests"},
                                  {"Remote requests", MEASURE_RATE, "dram_remote_requests"}}},
    [TRENDS_CACHES] = {LEVEL_CACHE, NULL, "socket", "cache", 128,
                       .first = {{"L3 lookups", MEASURE_RATE, "shared_l3_accesses"},
                                 {"L3 misses", MEASURE_RATE, "shared_l3_misses"}}},
};

struct trends {
    struct ratios *ratios;
    struct marks *marks;
    struct measure measures[TRENDS_SIGNALS][2 * MAX_FIXED + RATIOS_MAX + 1];
    struct history histories[TRENDS_COUNT];
    struct baseline *baseline; /* of the last point */
    struct details *details;   /* the same, but their table is gone */
    uint64_t due_ns;
};

/* What a point is made of. */
struct trend_step {
    const struct baseline *before;
    const struct metrics *m;
    const struct details *details;
    double time;
};

static bool describe_workload(const struct history *h, struct trend *trend,
                              const struct standing *standing, double time) {
    buffer_done(&trend->remark);
    buffer_done(&trend->pods);
    standing_put_trouble(&trend->remark, standing, time, false);
    standing_put_pods(&trend->pods, standing);
    trend->focus = standing->focus->key;
    for (size_t i = 0; i < h->n_measures; i++)
        trend->is_blamed[i] = standing_blames(standing, &h->measures[i]) != TROUBLE_NONE;
    return !trend->remark.failed && !trend->pods.failed;
}

static int describe_workloads(struct trends *t, const struct rates *rates, double time) {
    struct history *h = &t->histories[TRENDS_WORKLOADS];
    bool is_whole = true;
    for (struct trend *trend = h->trends; trend < h->trends + h->n_trends; trend++) {
        struct standing standing = standing_of(&rates->rows[trend->subject], t->marks);
        is_whole &= describe_workload(h, trend, &standing, time);
    }
    return is_whole ? 0 : -ENOMEM;
}

static int record_rows(struct trends *t, enum trend_kind kind, const struct trend_step *step) {
    const struct trend_definition *d = &definitions[kind];
    bool is_workloads = kind == TRENDS_WORKLOADS;
    const struct rates_query query = {d->level,
                                      d->by,
                                      t->measures[kind],
                                      t->histories[kind].n_measures,
                                      is_workloads ? step->details : NULL,
                                      is_workloads};
    _cleanup_free_ struct rates *rates = rates_evaluate(step->before, step->m, &query);
    _cleanup_free_ struct subject *subjects =
        rates ? calloc(rates->n_rows + 1, sizeof(*subjects)) : NULL;
    if (!subjects)
        return -ENOMEM;
    if (is_workloads)
        marks_add_rates(t->marks, &query, rates, step->time);
    for (size_t i = 0; i < rates->n_rows; i++) {
        const struct rates_row *row = &rates->rows[i];
        subjects[i] = (struct subject){
            label_set_get(row->labels, d->name), label_set_get(row->labels, d->detail), row->values,
            is_workloads ? standing_of(row, t->marks).trouble : TROUBLE_NONE};
    }
    int r = history_record(&t->histories[kind], step->time, subjects, rates->n_rows);
    return r == 0 && is_workloads ? describe_workloads(t, rates, step->time) : r;
}

/* Takes every report's two `measures` over all CPUs, sockets or caches at once. Each subject points
 * to its own `values`, which are set if its signal has this scope. */
static int sum_signals(enum signal_scope scope, const struct trend_step *step,
                       const struct measure *measures, const struct subject *subjects, size_t n,
                       double *values) {
    _cleanup_free_ struct rates *rates = rates_evaluate(
        step->before, step->m, &(struct rates_query){level_of_scope[scope], "", measures, 2 * n});
    for (size_t row = 0; rates && row < rates->n_rows; row++) {
        const char *microarch = rates->rows[row].members->microarch;
        for (size_t i = 0; i < 2 * n; i++)
            if (!isnan(rates->rows[row].values[i]) &&
                (scope != SCOPE_CPU || strcmp(microarch, subjects[i / 2].detail) == 0))
                values[i] = rates->rows[row].values[i];
    }
    return rates ? 0 : -ENOMEM;
}

static int record_signals(struct trends *t, const struct trend_step *step) {
    size_t n = signal_report_count(step->m);
    _cleanup_free_ struct subject *subjects = calloc(n + 1, sizeof(*subjects));
    _cleanup_free_ struct measure *measures = calloc(2 * n + 1, sizeof(*measures));
    _cleanup_free_ double *values = calloc(2 * n + 1, sizeof(*values));
    int r = subjects && measures && values ? 0 : -ENOMEM;
    for (size_t i = 0; r == 0 && i < n; i++) {
        struct signal_report report = signal_report_at(step->m, i);
        subjects[i] = (struct subject){report.signal, report.microarch, &values[2 * i]};
        memcpy(&measures[2 * i], signal_measures, sizeof(signal_measures));
        measures[2 * i].signal = measures[2 * i + 1].signal = report.signal;
        values[2 * i] = values[2 * i + 1] = NAN;
    }
    for (enum signal_scope scope = 0; r == 0 && scope < SCOPE_COUNT; scope++)
        r = sum_signals(scope, step, measures, subjects, n, values);
    return r < 0 ? r : history_record(&t->histories[TRENDS_SIGNALS], step->time, subjects, n);
}

static int record_point(struct trends *t, const struct metrics *m, double time) {
    const struct history *workloads = &t->histories[TRENDS_WORKLOADS];
    _cleanup_(baseline_freep) struct baseline *baseline =
        baseline_new(m, workloads->measures, workloads->n_measures);
    _cleanup_(details_freep) struct details *details =
        details_new(m, t->details, t->baseline ? baseline_age(t->baseline, m) : NAN);
    if (!baseline || !details)
        return -ENOMEM;
    /* The first table is compared with itself, which measures nothing. */
    const struct trend_step step = {t->baseline ?: baseline, m, details, time};
    int r = record_signals(t, &step);
    for (enum trend_kind kind = 0; r == 0 && kind < TRENDS_SIGNALS; kind++)
        r = record_rows(t, kind, &step);
    baseline = TAKE(t->baseline, baseline);
    details = TAKE(t->details, details);
    return r;
}

int trends_record(struct trends *t, const struct metrics *m) {
    double time = metrics_value(m, "memstall_last_sample_timestamp_seconds");
    double step = time - t->histories[TRENDS_WORKLOADS].times[HISTORY_NEWEST];
    int r = fabs(step) >= MARKS_MIN_STEP_S ? record_point(t, m, time) : 0;
    if (r == 0)
        t->due_ns = monotonic_ns() + UNWATCHED_STEP_NS;
    return r;
}

bool trends_are_due(const struct trends *t) {
    return monotonic_ns() >= t->due_ns;
}

const struct history *trends_history(const struct trends *t, enum trend_kind kind) {
    return &t->histories[kind];
}

static size_t list_measures(const struct trend_definition *definition, const struct ratios *ratios,
                            struct measure *ret) {
    size_t n = 0;
    for (const struct measure *measure = definition->first; measure->title; measure++)
        ret[n++] = *measure;
    for (const struct ratio *ratio = ratios->items; ratio < ratios->items + ratios->n; ratio++)
        if ((ratio->page_title || ratio->min_rise > 0) &&
            signal_definitions[ratio->numerator].scope ==
                level_definitions[definition->level].scope)
            ret[n++] = measure_of_ratio(ratio, ratio->page_title);
    for (const struct measure *measure = definition->last; measure->title; measure++)
        ret[n++] = *measure;
    ret[n++] = (struct measure){COVERAGE};
    return n;
}

int trends_new(struct trends **ret) {
    struct trends *t = calloc(1, sizeof(*t));
    int r = t ? ratios_load(&t->ratios, NULL) : -ENOMEM;
    if (r < 0 || !(t->marks = marks_new(t->ratios))) {
        trends_free(t);
        return r < 0 ? r : -ENOMEM;
    }
    for (enum trend_kind kind = 0; kind < TRENDS_SIGNALS; kind++) {
        size_t n = list_measures(&definitions[kind], t->ratios, t->measures[kind]);
        t->histories[kind] = (struct history){t->measures[kind], n, definitions[kind].capacity};
    }
    t->histories[TRENDS_SIGNALS] = (struct history){signal_measures, 2, 256};
    *ret = t;
    return 0;
}

void trends_free(struct trends *t) {
    if (!t)
        return;
    for (struct history *h = t->histories; h < t->histories + TRENDS_COUNT; h++)
        history_done(h);
    baseline_free(t->baseline);
    details_free(t->details);
    marks_free(t->marks);
    ratios_free(t->ratios);
    free(t);
}
