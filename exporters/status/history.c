#include "exporters/status/history.h"

#include <errno.h>
#include <math.h>

#include "base/hash.h"
#include "base/macros.h"

#define NEWEST (HISTORY_POINTS - 1)
#define SMOOTHING 0.5 /* the newest point's weight in a subject's rank */

/* A row, and the subject that it is part of. */
struct member {
    uint64_t subject;
    const struct observation *row;
};

/* For structs that begin with a uint64_t. */
static int compare_keys(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static int compare_busy(const void *a, const void *b) {
    const struct trend *x = a, *y = b;
    return x->busy != y->busy ? (x->busy < y->busy) - (x->busy > y->busy)
                              : strverscmp(x->name, y->name);
}

static uint64_t subject_key(const char *name, const char *microarch) {
    return hash_string(hash_string(HASH_START, name), microarch);
}

/* A group that never got its turn leaves its counters still, which is not zero work. */
static double count_change(int signal, const struct observation *now,
                           const struct observation *before) {
    const struct snapshot_value *a = &now->values[signal], *b = &before->values[signal];
    bool unobserved = a->counted_seconds == b->counted_seconds && now->seconds > before->seconds;
    return unobserved ? NAN : a->total - b->total;
}

static double change(int term, const struct observation *now, const struct observation *before) {
    if (term >= 0)
        return count_change(term, now, before);
    if (term != TERM_COUNTED)
        return term == TERM_SECONDS ? now->seconds - before->seconds : 0;
    double least = NAN; /* which fmin passes over */
    for (size_t i = 0; i < MAX_WATCHED; i++)
        if (!isnan(now->values[i].total))
            least = fmin(least, now->values[i].counted_seconds - before->values[i].counted_seconds);
    return least;
}

/* Sums over the rows that have both parts of a measure, then divides. */
static void measure_subject(const struct history *h, const struct member *members, size_t n,
                            double elapsed, float point[MAX_MEASURES]) {
    double numerators[MAX_MEASURES] = {0}, denominators[MAX_MEASURES] = {0};
    for (size_t i = 0; i < n && h->n_previous; i++) {
        const struct observation *now = members[i].row;
        const struct observation *before =
            bsearch(now, h->previous, h->n_previous, sizeof(*now), compare_keys);
        for (size_t m = 0; before && h->measures[m].title; m++) {
            double above = change(h->measures[m].numerator, now, before);
            double below = change(h->measures[m].denominator, now, before);
            if (!(above >= 0 && below >= 0))
                continue;
            numerators[m] += above * h->measures[m].factor;
            denominators[m] =
                h->measures[m].denominator == TERM_ELAPSED ? elapsed : denominators[m] + below;
        }
    }
    for (size_t m = 0; m < MAX_MEASURES; m++)
        point[m] = denominators[m] > 0 ? (float)(numerators[m] / denominators[m]) : NAN;
}

static void clear_point(float point[MAX_MEASURES]) {
    for (size_t m = 0; m < MAX_MEASURES; m++)
        point[m] = NAN;
}

static void trend_done(struct trend *trend) {
    free(trend->name);
    free(trend->microarch);
}

/* The subject's trend. It gets one if there is room or it is busier than another; else NULL. */
static struct trend *claim_trend(struct history *h, const struct member *member, double busy) {
    struct trend *idlest = h->trends;
    for (struct trend *t = h->trends; t < h->trends + h->n_trends; t++) {
        if (t->key == member->subject)
            return t;
        if (t->busy < idlest->busy)
            idlest = t;
    }
    if (h->n_trends == h->capacity && busy <= idlest->busy)
        return NULL;
    _cleanup_free_ char *name = strdup(member->row->name);
    _cleanup_free_ char *microarch = strdup(member->row->microarch);
    if (!name || !microarch)
        return NULL;
    struct trend *trend = h->n_trends < h->capacity ? &h->trends[h->n_trends++] : idlest;
    trend_done(trend);
    *trend = (struct trend){TAKE_PTR(name), TAKE_PTR(microarch), member->subject};
    for (size_t i = 0; i < HISTORY_POINTS; i++)
        clear_point(trend->points[i]);
    return trend;
}

/* Makes room for a point, and drops the trends of subjects that are gone. */
static void advance(struct history *h, double time, const struct member *members, size_t n) {
    memmove(h->times, h->times + 1, NEWEST * sizeof(h->times[0]));
    h->times[NEWEST] = time;
    for (size_t i = h->n_trends; i-- > 0;) {
        struct trend *t = &h->trends[i];
        memmove(t->points, t->points + 1, NEWEST * sizeof(t->points[0]));
        clear_point(t->points[NEWEST]);
        if (bsearch(&t->key, members, n, sizeof(*members), compare_keys))
            continue;
        trend_done(t);
        *t = h->trends[--h->n_trends];
        h->trends[h->n_trends] = (struct trend){0};
    }
}

static void record_subject(struct history *h, const struct member *members, size_t n,
                           double elapsed) {
    float point[MAX_MEASURES];
    measure_subject(h, members, n, elapsed, point);
    double busy = isfinite(point[0]) ? point[0] : 0;
    struct trend *trend = claim_trend(h, members, busy);
    if (!trend)
        return;
    bool is_new = isnan(trend->points[NEWEST - 1][0]);
    trend->busy = is_new ? busy : trend->busy + (busy - trend->busy) * SMOOTHING;
    memcpy(trend->points[NEWEST], point, sizeof(point));
}

int history_record(struct history *h, double time, struct observation *rows, size_t n) {
    _cleanup_free_ struct observation *owned = rows;
    _cleanup_free_ struct member *members = calloc(n + 1, sizeof(*members));
    if (!h->trends)
        h->trends = calloc(h->capacity, sizeof(*h->trends));
    if (!members || !h->trends)
        return -ENOMEM;
    qsort(rows, n, sizeof(*rows), compare_keys);
    for (size_t i = 0; i < n; i++)
        members[i] = (struct member){subject_key(rows[i].name, rows[i].microarch), &rows[i]};
    qsort(members, n, sizeof(*members), compare_keys);

    double elapsed = time - h->times[NEWEST];
    advance(h, time, members, n);
    h->n_subjects = 0;
    for (size_t first = 0, end = 0; first < n; first = end, h->n_subjects++) {
        while (end < n && members[end].subject == members[first].subject)
            end++;
        record_subject(h, members + first, end - first, elapsed);
    }
    qsort(h->trends, h->n_trends, sizeof(*h->trends), compare_busy);
    free(h->previous);
    h->previous = TAKE_PTR(owned);
    h->n_previous = n;
    return 0;
}

const struct trend *history_find(const struct history *history, const char *name,
                                 const char *microarch) {
    uint64_t key = subject_key(name, microarch);
    for (size_t i = 0; i < history->n_trends; i++)
        if (history->trends[i].key == key)
            return &history->trends[i];
    return NULL;
}

void history_done(struct history *history) {
    for (size_t i = 0; i < history->n_trends; i++)
        trend_done(&history->trends[i]);
    free(history->trends);
    free(history->previous);
}
