#include "exporters/status/trends.h"

#include <math.h>

#include "base/clock.h"
#include "collector/metrics/signal_reports.h"

#define UNWATCHED_STEP_NS (15 * NS_PER_S)
/* Over less time than this, rotating groups give noise. Just under a second, for timer jitter. */
#define MIN_STEP_S 0.9
#define SMOOTHING 0.5 /* the newest point's weight in a subject's rank */
#define MAX_FIXED 4   /* columns before the ratios, or after them */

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
    uint64_t due_ns;
};

/* Two labels name a subject, such as a workload and a microarch. */
struct subject {
    const char *name, *detail;
    const double *values; /* one for each measure */
};

const struct trend *history_find(const struct history *h, const char *name, const char *detail) {
    for (size_t i = 0; i < h->n_trends; i++)
        if (strcmp(h->trends[i].name, name) == 0 && strcmp(h->trends[i].detail, detail) == 0)
            return &h->trends[i];
    return NULL;
}

static void remove_trend(struct history *h, struct trend *trend) {
    free(trend->name);
    free(trend->detail);
    free(trend->points);
    *trend = h->trends[--h->n_trends];
}

static double how_busy(const struct subject *subject) {
    return isnan(subject->values[0]) ? 0 : subject->values[0];
}

static void add_point(const struct history *h, struct trend *trend, const struct subject *subject) {
    double weight = isnan(trend->points[0][HISTORY_NEWEST]) ? 1 : SMOOTHING;
    trend->busy += (how_busy(subject) - trend->busy) * weight;
    trend->is_current = true;
    for (size_t m = 0; m < h->n_measures; m++) {
        memmove(trend->points[m], trend->points[m] + 1, HISTORY_NEWEST * sizeof(float));
        trend->points[m][HISTORY_NEWEST] = (float)subject->values[m];
    }
}

/* Starts a trend if there is room, or if the subject is busier than another, which then goes. */
static int offer_subject(struct history *h, const struct subject *subject) {
    if (h->n_trends == h->capacity) {
        struct trend *idlest = h->trends;
        for (struct trend *t = h->trends; t < h->trends + h->n_trends; t++)
            idlest = t->busy < idlest->busy ? t : idlest;
        if (how_busy(subject) <= idlest->busy)
            return 0;
        remove_trend(h, idlest);
    }
    struct trend *trend = &h->trends[h->n_trends++];
    *trend = (struct trend){strdup(subject->name), strdup(subject->detail),
                            .points = calloc(h->n_measures, sizeof(*trend->points))};
    if (!trend->name || !trend->detail || !trend->points) {
        remove_trend(h, trend);
        return -ENOMEM;
    }
    for (size_t m = 0; m < h->n_measures; m++)
        for (size_t i = 0; i < HISTORY_POINTS; i++)
            trend->points[m][i] = NAN;
    add_point(h, trend, subject);
    return 0;
}

static void extend_trends(struct history *h, const struct subject *subjects, size_t n) {
    for (size_t i = 0; i < h->n_trends; i++)
        h->trends[i].is_current = false;
    for (const struct subject *subject = subjects; subject < subjects + n; subject++) {
        const struct trend *trend = history_find(h, subject->name, subject->detail);
        if (trend)
            add_point(h, &h->trends[trend - h->trends], subject);
    }
    for (size_t i = h->n_trends; i-- > 0;)
        if (!h->trends[i].is_current)
            remove_trend(h, &h->trends[i]);
}

static int compare_busy(const void *a, const void *b) {
    const struct trend *x = a, *y = b;
    return (x->busy < y->busy) - (x->busy > y->busy) ?: strverscmp(x->name, y->name);
}

/* Adds the point that ends at `time`, and drops the trends of subjects that it lacks. */
static int history_record(struct history *h, double time, const struct subject *subjects,
                          size_t n) {
    h->trends = h->trends ?: calloc(h->capacity, sizeof(*h->trends));
    if (!h->trends)
        return -ENOMEM;
    memmove(h->times, h->times + 1, HISTORY_NEWEST * sizeof(h->times[0]));
    h->times[HISTORY_NEWEST] = time;
    h->n_subjects = n;
    extend_trends(h, subjects, n);
    int r = 0;
    for (size_t i = 0; r == 0 && i < n; i++)
        if (!history_find(h, subjects[i].name, subjects[i].detail))
            r = offer_subject(h, &subjects[i]);
    qsort(h->trends, h->n_trends, sizeof(*h->trends), compare_busy);
    return r;
}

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
    struct measure measures[] = {signal_measures[0], signal_measures[1]};
    measures[0].signal = measures[1].signal = report->signal;
    _cleanup_free_ struct rates *rates = rates_evaluate(
        before, m, &(struct rates_query){level_of_scope[report->scope], "", measures, 2});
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
    for (struct history *h = t->histories; h < t->histories + TRENDS_COUNT; h++) {
        while (h->n_trends > 0)
            remove_trend(h, h->trends);
        free(h->trends);
    }
    baseline_free(t->baseline);
    ratios_free(t->ratios);
    free(t);
}
