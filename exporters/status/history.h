/* Recent rates and ratios of the busiest few among many subjects, in bounded memory. */
#pragma once

#include "collector/snapshot/snapshot.h"

enum {
    HISTORY_POINTS = 60,
    MAX_WATCHED = 6,
    MAX_MEASURES = 7,
};

/* The parts of a measure. From 0 up they are indexes of watched signals. */
enum {
    TERM_ELAPSED = -1, /* wall time; only as a denominator */
    TERM_SECONDS = -2, /* the subject's own time */
    TERM_COUNTED = -3, /* the least time for which a watched signal counted */
};

struct measure {
    const char *title; /* NULL ends a list of them */
    const char *unit;
    int numerator, denominator;
    double factor;
};

/* Running totals of one row. Rows with the same name and microarch add up to one subject. */
struct observation {
    uint64_t key; /* the same row has the same key next time */
    const char *name, *microarch;
    double seconds;
    struct snapshot_value values[MAX_WATCHED]; /* NaN where there is none */
};

struct trend {
    char *name, *microarch;
    uint64_t key;
    double busy;                                /* the first measure, smoothed */
    float points[HISTORY_POINTS][MAX_MEASURES]; /* oldest first; NaN where not measured */
};

/* Start with `measures` and `capacity` set, and the rest zero. */
struct history {
    const struct measure *measures;
    size_t capacity;
    struct trend *trends; /* busiest first */
    size_t n_trends;
    size_t n_subjects;            /* at the last point, with or without a trend */
    double times[HISTORY_POINTS]; /* when each point ended; 0 before the first */
    struct observation *previous; /* in order of key; their strings are gone */
    size_t n_previous;
};

/* Adds the point that ends at `time`. Takes `rows`, which is from malloc, over even on failure. */
int history_record(struct history *history, double time, struct observation *rows, size_t n);

/* NULL if it has no trend. */
const struct trend *history_find(const struct history *history, const char *name,
                                 const char *microarch);
void history_done(struct history *history);
