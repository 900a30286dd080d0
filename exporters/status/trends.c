#include "exporters/status/trends.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "collector/metrics/signal_reports.h"

#define UNWATCHED_STEP_US (15 * 1000 * 1000ULL)
/* Over less time than this, rotating groups give noise. Just under a second, for timer jitter. */
#define MIN_STEP_S 0.9
#define MAX_FIXED 4 /* columns before the ratios, or after them */

#define COVERAGE "Coverage", MEASURE_COVERAGE, .is_percentage = true

static const struct measure signal_measures[2] = {{"Whole host", MEASURE_HOST_RATE}, {COVERAGE}};

/* The columns are `first`, the ratios that ask for one, `last`, and the coverage. */
static const struct trend_definition {
    enum level level;
    const char *by;            /* as in struct rates_query */
    const char *name, *detail; /* the labels that name a subject */
    size_t capacity;
    struct measure first[MAX_FIXED + 1], last[MAX_FIXED + 1];
} definitions[TRENDS_SIGNALS] = {
    [TRENDS_WORKLOADS] = {LEVEL_CGROUP, "workload", "workload", "microarch", 32,
                          .first = {{"CPUs used", MEASURE_CPU_TIME}},
                          .last = {{"Page faults", MEASURE_RATE, "page_faults"},
                                   {"Context switches", MEASURE_RATE, "context_switches"}}},
    [TRENDS_SOCKETS] = {LEVEL_SOCKET, NULL, "socket", "cache", 64,
                        .first = {{"DRAM reads", MEASURE_RATE, "dram_read_bytes"},
                                  {"DRAM writes", MEASURE_RATE, "dram_write_bytes"},
                                  {"Local requests", MEASURE_RATE, "dram_local_requests"},
                                  {"Remote requests", MEASURE_RATE, "dram_remote_requests"}}},
    [TRENDS_CACHES] = {LEVEL_CACHE, NULL, "socket", "cache", 128,
                       .first = {{"L3 lookups", MEASURE_RATE, "shared_l3_accesses"},
                                 {"L3 misses", MEASURE_RATE, "shared_l3_misses"}}},
};

struct trends {
    struct ratios *ratios;
    struct measure measures[TRENDS_SIGNALS][2 * MAX_FIXED + RATIOS_MAX + 1];
    struct history histories[TRENDS_COUNT];
    struct baseline *baseline; /* of the last point */
    uint64_t due_us;
};

static struct rates_query query_of(const struct trends *t, enum trend_kind kind) {
    return (struct rates_query){definitions[kind].level, definitions[kind].by, t->measures[kind],
                                t->histories[kind].n_measures};
}

static int record_rows(struct trends *t, enum trend_kind kind, const struct baseline *before,
                       const struct metrics *m, double time) {
    struct rates_query query = query_of(t, kind);
    _cleanup_free_ struct rates *rates = rates_evaluate(before, m, &query);
    _cleanup_free_ struct subject *subjects =
        rates ? calloc(rates->n_rows + 1, sizeof(*subjects)) : NULL;
    if (!subjects)
        return -ENOMEM;
    for (size_t i = 0; i < rates->n_rows; i++)
        subjects[i] = (struct subject){
            label_set_get(rates->rows[i].labels, definitions[kind].name),
            label_set_get(rates->rows[i].labels, definitions[kind].detail), rates->rows[i].values};
    return history_record(&t->histories[kind], time, subjects, rates->n_rows);
}

/* Fills `values` with a signal's rate and coverage over all its CPUs, sockets or caches. */
static int sum_signal(const struct signal_report *report, const struct baseline *before,
                      const struct metrics *m, double values[2]) {
    static const enum level levels[SCOPE_COUNT] = {
        [SCOPE_CPU] = LEVEL_CPU, [SCOPE_SOCKET] = LEVEL_SOCKET, [SCOPE_CACHE] = LEVEL_CACHE};
    struct measure measures[] = {signal_measures[0], signal_measures[1]};
    measures[0].signal = measures[1].signal = report->signal;
    _cleanup_free_ struct rates *rates =
        rates_evaluate(before, m, &(struct rates_query){levels[report->scope], "", measures, 2});
    const char *microarch = report->scope == SCOPE_CPU ? report->microarch : "";
    values[0] = values[1] = NAN;
    for (size_t i = 0; rates && i < rates->n_rows; i++)
        if (strcmp(label_set_get(rates->rows[i].labels, "microarch"), microarch) == 0)
            memcpy(values, rates->rows[i].values, 2 * sizeof(double));
    return rates ? 0 : -ENOMEM;
}

static int record_signals(struct trends *t, const struct baseline *before, const struct metrics *m,
                          double time) {
    size_t n = signal_report_count(m);
    _cleanup_free_ struct subject *subjects = calloc(n + 1, sizeof(*subjects));
    _cleanup_free_ double *values = calloc(2 * n + 1, sizeof(*values));
    int r = subjects && values ? 0 : -ENOMEM;
    for (size_t i = 0; r == 0 && i < n; i++) {
        struct signal_report report = signal_report_at(m, i);
        subjects[i] = (struct subject){report.signal, report.microarch, &values[2 * i]};
        r = sum_signal(&report, before, m, &values[2 * i]);
    }
    return r < 0 ? r : history_record(&t->histories[TRENDS_SIGNALS], time, subjects, n);
}

static int record_point(struct trends *t, const struct metrics *m, double time) {
    struct rates_query workloads = query_of(t, TRENDS_WORKLOADS);
    struct baseline *next = baseline_new(m, &workloads);
    if (!next)
        return -ENOMEM;
    /* The first table is compared with itself, which measures nothing. */
    const struct baseline *before = t->baseline ?: next;
    int r = record_signals(t, before, m, time);
    for (enum trend_kind kind = 0; r == 0 && kind < TRENDS_SIGNALS; kind++)
        r = record_rows(t, kind, before, m, time);
    baseline_free(t->baseline);
    t->baseline = next;
    return r;
}

int trends_record(struct trends *t, const struct metrics *m) {
    double time = metrics_value(m, "memstall_last_sample_timestamp_seconds");
    double step = time - t->histories[TRENDS_WORKLOADS].times[HISTORY_NEWEST];
    int r = fabs(step) >= MIN_STEP_S ? record_point(t, m, time) : 0;
    if (r == 0)
        t->due_us = monotonic_us() + UNWATCHED_STEP_US;
    return r;
}

bool trends_are_due(const struct trends *t) {
    return monotonic_us() >= t->due_us;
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
        if (ratio->page_title && signal_definitions[ratio->numerator].scope ==
                                     level_definitions[definition->level].scope)
            ret[n++] = measure_of_ratio(ratio, ratio->page_title);
    for (const struct measure *measure = definition->last; measure->title; measure++)
        ret[n++] = *measure;
    ret[n++] = (struct measure){COVERAGE};
    return n;
}

int trends_new(struct trends **ret) {
    _cleanup_free_ struct trends *t = calloc(1, sizeof(*t));
    int r = t ? ratios_load(&t->ratios, NULL) : -ENOMEM;
    if (r < 0)
        return r;
    for (enum trend_kind kind = 0; kind < TRENDS_SIGNALS; kind++) {
        size_t n = list_measures(&definitions[kind], t->ratios, t->measures[kind]);
        t->histories[kind] = (struct history){t->measures[kind], n, definitions[kind].capacity};
    }
    t->histories[TRENDS_SIGNALS] = (struct history){signal_measures, 2, 256};
    *ret = TAKE_PTR(t);
    return 0;
}

void trends_free(struct trends *t) {
    if (!t)
        return;
    for (enum trend_kind kind = 0; kind < TRENDS_COUNT; kind++)
        history_done(&t->histories[kind]);
    baseline_free(t->baseline);
    ratios_free(t->ratios);
    free(t);
}
