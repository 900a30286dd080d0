#include "exporters/status/history.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#define SMOOTHING 0.5 /* the newest point's weight in a subject's rank */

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

int history_record(struct history *h, double time, const struct subject *subjects, size_t n) {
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

void history_done(struct history *h) {
    while (h->n_trends > 0)
        remove_trend(h, h->trends);
    free(h->trends);
}
