/* Recent figures of the busiest few among many subjects, in bounded memory. */
#pragma once

#include "collector/metrics/rates.h"

enum {
    HISTORY_POINTS = 60,
    HISTORY_NEWEST = HISTORY_POINTS - 1,
};

/* Two labels name a subject, such as a workload and a microarch. */
struct subject {
    const char *name, *detail;
    const double *values; /* one for each measure */
};

struct trend {
    char *name, *detail;
    double busy;                     /* the first measure, smoothed */
    float (*points)[HISTORY_POINTS]; /* for each measure, oldest first; NaN where not measured */
    bool is_current;                 /* its subject is in the newest point */
};

/* Start with the first three fields set, and the rest zero. Only history.c writes to the rest. */
struct history {
    const struct measure *measures;
    size_t n_measures, capacity;
    struct trend *trends; /* busiest first */
    size_t n_trends;
    size_t n_subjects;            /* at the last point, with or without a trend */
    double times[HISTORY_POINTS]; /* when each point ended; 0 before the first */
};

/* Adds the point that ends at `time`, and drops the trends of subjects that it lacks. */
int history_record(struct history *history, double time, const struct subject *subjects, size_t n);

/* NULL if it has no trend. */
const struct trend *history_find(const struct history *history, const char *name,
                                 const char *detail);
void history_done(struct history *history);
