/* Whether one ratio of one workload has risen above its own recent level.
 *
 * It learns the mean and the deviation of the ratio's logarithm over about ten minutes. A rise
 * begins at a point beyond both a fifth and three deviations, and is marked once it has lasted. It
 * ends when the ratio has stayed under half of that margin, or after an hour. */
#pragma once

#include <stdbool.h>

struct rise_point {
    double value;    /* NaN if it was not measured, or the workload was nearly idle */
    double seconds;  /* that it covers, since the last point */
    double ended_at; /* Unix time; only for `since` */
};

/* Some points in a row. */
struct rise_run {
    unsigned points;
    double seconds;
};

/* Zero is a ratio without a history. */
struct rise {
    bool is_marked;
    double usual, now; /* while it is marked: the ratio before the rise, and at the last point */
    double since;      /* Unix time */

    /* Only rise.c reads the rest. Levels are logarithms. */
    double mean, variance, mean_seconds;
    unsigned n_learnt;
    double unmeasured_seconds;
    double old_peak,
        old_peak_seconds; /* of the last marked rise, and for how long it still counts */

    bool has_begun; /* a rise, which may not be marked yet */
    double limit, release, peak, age;
    unsigned points_over_limit;
    struct rise_run calm;
};

/* A rise of less than `min_rise`, in the ratio's own unit, is never marked. */
void rise_add(struct rise *rise, const struct rise_point *point, double min_rise);
