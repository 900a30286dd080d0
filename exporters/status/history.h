/* Recent figures of the few among many subjects that are in trouble or busiest, in bounded memory.
 */
#pragma once

#include "collector/metrics/standing.h"

enum {
    HISTORY_POINTS = 60,
    HISTORY_NEWEST = HISTORY_POINTS - 1,
};

/* Two labels name a subject, such as a workload and a microarch. */
struct subject {
    const char *name, *detail;
    const double *values; /* one for each measure */
    enum trouble trouble;
};

struct trend {
    char *name, *detail;
    uint64_t key;                    /* of those two */
    double busy;                     /* the first measure, smoothed */
    float (*points)[HISTORY_POINTS]; /* for each measure, oldest first; NaN where not measured */
    enum trouble trouble;
    size_t subject; /* its index among those of the newest point */

    /* For a workload at the newest point, as standing.h gives them. They go with the trend. */
    struct buffer remark, pods;
    uint64_t focus;  /* the key of the cgroup whose neighbours are shown */
    bool *is_blamed; /* for each measure */
};

/* Start with the first three set, and the rest zero. */
struct history {
    const struct measure *measures;
    size_t n_measures, capacity;
    struct trend *trends; /* those in trouble, and then the busiest */
    size_t n_trends;
    size_t n_subjects;            /* at the last point, with or without a trend */
    double times[HISTORY_POINTS]; /* when each point ended; 0 before the first */
};

void history_done(struct history *history);

/* Adds the point that ends at `time`, and drops the trends of subjects that it lacks. */
int history_record(struct history *history, double time, const struct subject *subjects, size_t n);

/* NULL if it has no trend. */
const struct trend *history_find(const struct history *history, const char *name,
                                 const char *detail);

bool trend_has_data(const struct trend *trend, size_t measure);
