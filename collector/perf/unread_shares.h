/* The arithmetic of unread.h, for one tally and one signal at a time. */
#pragma once

#include "collector/perf/station.h"

/* The tasks' own count of a signal, and the time that it leaves out. */
struct tasks_count {
    double count, unknown_ns;
};

/* A tally, as one lane sees it. */
struct unread_view {
    struct observation *seen;
    struct cell *cell;
    struct unread_sums *sums;
    bool goes_by_time, is_idle;
    bool is_long;                   /* the turns whose counts are in doubt */
    unsigned n_unread;              /* as in the tally */
    double unread_ns, reading_ns;   /* while the lane's group was enabled */
    double extent[2];               /* of the unread turns, by whether they were idle */
    struct tasks_count unread, own; /* `own` is of the turns whose counts are in `seen` */
};

/* What a tally's unread turns should have counted. */
struct unread_claim {
    double expected, variance;
    double ns;
};

/* What is kept of a sum from one period to the next. */
double unread_faded(double value);

/* The steps, in order. Each is taken for all of a CPU's tallies before the next begins. The two for
 * long turns are for the tallies that are read at their end, and the rest for the others. */
struct unread_claim shares_predict(const struct unread_view *view);
void shares_note_long_turns(const struct unread_view *view);

void shares_split_long_turns(const struct unread_view *view);

void shares_correct(struct unread_sums *sums, struct unread_claim *claim);

void shares_take(const struct unread_sums *sums, const struct unread_claim *claim,
                 struct observation *seen);
