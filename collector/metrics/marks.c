#include "collector/metrics/marks.h"

#include <sys/queue.h>

#include "base/hash_table.h"
#include "collector/metrics/key.h"

#define MIN_CPUS 0.05 /* as for the alerts */
#define MAX_FOLLOWED 8192

/* A workload or a cgroup on one core type, from the first time that it is busy. */
struct followed {
    struct hash_link link;
    LIST_ENTRY(followed) all;
    bool is_current;     /* it is in the newest table */
    struct rise rises[]; /* one for each ratio */
};

struct marks {
    const struct ratio *ratios[RATIOS_MAX];
    size_t n_ratios;
    struct measure measures[RATIOS_MAX + 1]; /* the CPU time, then those ratios */
    size_t columns[RATIOS_MAX];              /* where each ratio is in the rates being added */
    struct baseline *baseline;               /* of the last point */
    double start_time;                       /* of the daemon */
    struct hash_table by_key;
    LIST_HEAD(, followed) all;
    bool has_mark;
};

struct marks *marks_new(const struct ratios *ratios) {
    struct marks *marks = calloc(1, sizeof(*marks));
    const struct ratio *ranked[RATIOS_MAX];
    if (!marks)
        return NULL;
    for (size_t i = 0, n = ratios_ranked(ratios, RANKING_TOP, ranked); i < n; i++)
        if (ranked[i]->min_rise > 0) {
            marks->measures[marks->n_ratios + 1] =
                measure_of_ratio(ranked[i], ranked[i]->top_title);
            marks->ratios[marks->n_ratios++] = ranked[i];
        }
    marks->measures[0] = (struct measure){"", MEASURE_CPU_TIME};
    return marks;
}

/* Forgets those that have had no point since the last call. */
static void sweep(struct marks *marks) {
    for (struct followed *f = LIST_FIRST(&marks->all), *next; f; f = next) {
        next = LIST_NEXT(f, all);
        if (TAKE(f->is_current, false))
            continue;
        hash_table_remove(&marks->by_key, &f->link);
        LIST_REMOVE(f, all);
        free(f);
    }
}

static void forget_all(struct marks *marks) {
    sweep(marks);
    baseline_free(TAKE_PTR(marks->baseline));
}

void marks_free(struct marks *marks) {
    if (!marks)
        return;
    forget_all(marks);
    hash_table_done(&marks->by_key);
    free(marks);
}

static struct followed *find(const struct marks *marks, uint64_t key) {
    return CONTAINER_OF(hash_table_find(&marks->by_key, key), struct followed, link);
}

static struct followed *follow(struct marks *marks, uint64_t key) {
    struct followed *f = calloc(1, sizeof(*f) + marks->n_ratios * sizeof(*f->rises));
    if (f) {
        hash_table_add(&marks->by_key, &f->link, key);
        LIST_INSERT_HEAD(&marks->all, f, all);
    }
    return f;
}

static bool has_a_ratio(const struct marks *marks, const double *values) {
    for (size_t i = 0; i < marks->n_ratios; i++)
        if (!isnan(values[marks->columns[i]]))
            return true;
    return false;
}

/* Without memory or room, the workload or cgroup is only followed later. */
static void add_point(struct marks *marks, uint64_t key, const double *values,
                      struct rise_point point) {
    bool is_busy = values[0] >= MIN_CPUS;
    struct followed *f = find(marks, key);
    if (!f && is_busy && marks->by_key.size < MAX_FOLLOWED && has_a_ratio(marks, values))
        f = follow(marks, key);
    if (!f)
        return;
    f->is_current = true;
    for (size_t i = 0; i < marks->n_ratios; i++) {
        const struct ratio *ratio = marks->ratios[i];
        point.value = is_busy ? values[marks->columns[i]] : NAN;
        rise_add(&f->rises[i], &point, ratio->min_rise * (ratio->is_share ? 100 : 1));
        marks->has_mark |= f->rises[i].is_marked;
    }
}

/* A workload may have the name of a cgroup, so its key is made differently. */
static uint64_t workload_key(const struct rates_member *member) {
    return key_mix(member->name_key, member->microarch_key);
}

void marks_add_rates(struct marks *marks, const struct rates_query *query,
                     const struct rates *rates, double time) {
    const struct rise_point point = {.seconds = rates->seconds, .ended_at = time};
    if (!(isfinite(rates->seconds) && rates->seconds > 0))
        return;
    for (size_t i = 0; i < marks->n_ratios; i++)
        for (size_t column = 0; column < query->n_measures; column++)
            if (query->measures[column].ratio == marks->ratios[i])
                marks->columns[i] = column;
    marks->has_mark = false;
    for (const struct rates_row *row = rates->rows; row < rates->rows + rates->n_rows; row++) {
        add_point(marks, workload_key(row->members), row->values, point);
        for (size_t i = 0; i < row->n_members; i++)
            add_point(marks, row->members[i].key, row->members[i].values, point);
    }
    sweep(marks);
}

static int add_table(struct marks *marks, const struct metrics *m) {
    const struct rates_query query = {LEVEL_CGROUP, "workload", marks->measures,
                                      marks->n_ratios + 1, .has_member_values = true};
    _cleanup_free_ struct rates *rates = rates_evaluate(marks->baseline, m, &query);
    if (!rates)
        return -ENOMEM;
    marks_add_rates(marks, &query, rates,
                    metrics_value(m, "memstall_last_sample_timestamp_seconds"));
    return 0;
}

int marks_update(struct marks *marks, const struct metrics *m) {
    double start_time = metrics_value(m, "process_start_time_seconds");
    if (islessgreater(TAKE(marks->start_time, start_time), start_time))
        forget_all(marks);
    double step = marks->baseline ? baseline_age(marks->baseline, m) : NAN;
    if (step < MARKS_MIN_STEP_S)
        return 0;
    _cleanup_(baseline_freep) struct baseline *next =
        baseline_new(m, marks->measures, marks->n_ratios + 1);
    if (!next || (marks->baseline && add_table(marks, m) < 0))
        return -ENOMEM;
    next = TAKE(marks->baseline, next);
    return 0;
}

static struct marked_ratios marks_of(const struct marks *marks, uint64_t key) {
    struct marked_ratios marked = {0};
    const struct followed *f = find(marks, key);
    for (size_t i = 0; f && i < marks->n_ratios && marked.n < MAX_MARKED_RATIOS; i++)
        if (f->rises[i].is_marked)
            marked.items[marked.n++] = (struct marked_ratio){marks->ratios[i], f->rises[i].usual,
                                                             f->rises[i].now, f->rises[i].since};
    return marked;
}

struct marked_ratios marks_of_cgroup(const struct marks *marks, const struct rates_member *member) {
    return marks && marks->has_mark ? marks_of(marks, member->key) : (struct marked_ratios){0};
}

struct marked_ratios marks_of_workload(const struct marks *marks,
                                       const struct rates_member *member) {
    return marks && marks->has_mark ? marks_of(marks, workload_key(member))
                                    : (struct marked_ratios){0};
}
