/* What the status page plots, gathered from metric tables. */
#pragma once

#include "collector/metrics/rates.h"

enum {
    HISTORY_POINTS = 60,
    HISTORY_NEWEST = HISTORY_POINTS - 1,
};

struct trend {
    char *name, *detail;
    double busy;                     /* the first measure, smoothed */
    float (*points)[HISTORY_POINTS]; /* for each measure, oldest first; NaN where not measured */
    bool is_current;                 /* its subject is in the newest point */
};

/* Recent figures of the busiest few among many subjects, in bounded memory. */
struct history {
    const struct measure *measures;
    size_t n_measures, capacity;
    struct trend *trends; /* busiest first */
    size_t n_trends;
    size_t n_subjects;            /* at the last point, with or without a trend */
    double times[HISTORY_POINTS]; /* when each point ended; 0 before the first */
};

/* Each kind's subjects, by their name and detail. */
enum trend_kind {
    TRENDS_WORKLOADS, /* workload, microarch */
    TRENDS_SOCKETS,   /* socket, "" */
    TRENDS_CACHES,    /* socket, cache */
    TRENDS_SIGNALS,   /* signal, microarch */
    TRENDS_COUNT,
};

struct trends;

int trends_new(struct trends **ret);
void trends_free(struct trends *trends);

/* While nobody looks at the page, only a few samples are worth recording. */
bool trends_are_due(const struct trends *trends);

/* Adds a point, unless the last one is too recent. Keeps no pointer into `m`. */
int trends_record(struct trends *trends, const struct metrics *m);

const struct history *trends_history(const struct trends *trends, enum trend_kind kind);
/* NULL if it has no trend. */
const struct trend *history_find(const struct history *history, const char *name,
                                 const char *detail);
