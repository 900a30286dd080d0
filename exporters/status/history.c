#include "exporters/status/history.h"

#include "collector/metrics/key.h"

#define SMOOTHING 0.5 /* the newest point's weight in a subject's rank */
#define NO_SUBJECT SIZE_MAX

static uint64_t subject_key(const char *name, const char *detail) {
    return key_add(key_of(name), detail);
}

static struct trend *find(const struct history *h, uint64_t key) {
    for (size_t i = 0; i < h->n_trends; i++)
        if (h->trends[i].key == key)
            return &h->trends[i];
    return NULL;
}

const struct trend *history_find(const struct history *h, const char *name, const char *detail) {
    return find(h, subject_key(name, detail));
}

bool trend_has_data(const struct trend *trend, size_t measure) {
    for (size_t i = HISTORY_POINTS; i-- > 0;)
        if (isfinite(trend->points[measure][i]))
            return true;
    return false;
}

static void remove_trend(struct history *h, struct trend *trend) {
    free(trend->name);
    free(trend->detail);
    free(trend->points);
    free(trend->is_blamed);
    buffer_done(&trend->remark);
    buffer_done(&trend->pods);
    *trend = h->trends[--h->n_trends];
}

void history_done(struct history *h) {
    while (h->n_trends > 0)
        remove_trend(h, h->trends);
    free(h->trends);
}

static double how_busy(const struct subject *subject) {
    return isnan(subject->values[0]) ? 0 : subject->values[0];
}

static void add_point(const struct history *h, struct trend *trend, const struct subject *subjects,
                      size_t index) {
    const struct subject *subject = &subjects[index];
    double weight = isnan(trend->points[0][HISTORY_NEWEST]) ? 1 : SMOOTHING;
    trend->busy += (how_busy(subject) - trend->busy) * weight;
    trend->trouble = subject->trouble;
    trend->subject = index;
    for (size_t m = 0; m < h->n_measures; m++) {
        memmove(trend->points[m], trend->points[m] + 1, HISTORY_NEWEST * sizeof(float));
        trend->points[m][HISTORY_NEWEST] = (float)subject->values[m];
    }
}

/* Positive if the first deserves a place more. */
static int compare_claims(enum trouble trouble, double busy, const struct trend *other) {
    return (int)trouble - (int)other->trouble ?: (busy > other->busy) - (busy < other->busy);
}

static int compare_trends(const void *a, const void *b) {
    const struct trend *x = a, *y = b;
    return compare_claims(y->trouble, y->busy, x) ?: strverscmp(x->name, y->name);
}

static int start_trend(struct history *h, const struct subject *subjects, size_t index) {
    const struct subject *subject = &subjects[index];
    struct trend *trend = &h->trends[h->n_trends++];
    *trend = (struct trend){strdup(subject->name), strdup(subject->detail),
                            subject_key(subject->name, subject->detail),
                            .points = calloc(h->n_measures, sizeof(*trend->points)),
                            .is_blamed = calloc(h->n_measures, sizeof(bool))};
    if (!trend->name || !trend->detail || !trend->points || !trend->is_blamed) {
        remove_trend(h, trend);
        return -ENOMEM;
    }
    for (size_t m = 0; m < h->n_measures; m++)
        for (size_t i = 0; i < HISTORY_POINTS; i++)
            trend->points[m][i] = NAN;
    add_point(h, trend, subjects, index);
    return 0;
}

/* Starts a trend if there is room, or if the subject outranks the last, which then goes. The trends
 * are in order, and stay so. */
static int offer_subject(struct history *h, const struct subject *subjects, size_t index) {
    const struct subject *subject = &subjects[index];
    struct trend *last = &h->trends[h->capacity - 1];
    bool is_full = h->n_trends == h->capacity;
    if ((is_full && compare_claims(subject->trouble, how_busy(subject), last) <= 0) ||
        history_find(h, subject->name, subject->detail))
        return 0;
    if (is_full)
        remove_trend(h, last);
    if (start_trend(h, subjects, index) < 0)
        return -ENOMEM;
    for (struct trend *t = &h->trends[h->n_trends - 1];
         t > h->trends && compare_trends(t, t - 1) < 0; t--)
        *t = TAKE(t[-1], *t);
    return 0;
}

static void extend_trends(struct history *h, const struct subject *subjects, size_t n) {
    for (size_t i = 0; i < h->n_trends; i++)
        h->trends[i].subject = NO_SUBJECT;
    for (size_t i = 0; i < n; i++) {
        struct trend *trend = find(h, subject_key(subjects[i].name, subjects[i].detail));
        if (trend)
            add_point(h, trend, subjects, i);
    }
    for (size_t i = h->n_trends; i-- > 0;)
        if (h->trends[i].subject == NO_SUBJECT)
            remove_trend(h, &h->trends[i]);
    qsort(h->trends, h->n_trends, sizeof(*h->trends), compare_trends);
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
        r = offer_subject(h, subjects, i);
    return r;
}
