/* The books. Work is entered as it was observed; settling estimates what was not (estimate.h), and
 * adds each estimate to one CPU and to one cgroup. So the two sides balance, and no total ever
 * falls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collector/perf/estimate.h"
#include "collector/perf/plan/plan.h"

struct observation {
    double count;
    double counted_ns;
};

/* Counts in a nanosecond. */
static inline double observed_rate(const struct observation *o) {
    return o->counted_ns > 0 ? o->count / o->counted_ns : 0;
}

/* One signal of one kind of core, in one account. */
struct cell {
    double total;
    double counted_ns;
    bool measured;  /* `total` rests on some observation */
    bool withdrawn; /* it has missed work on a CPU where the signal was not counting */

    /* Long turns, which is what most bursts are, have rates of their own. By work.is_long. */
    struct window windows[2];
    struct place
        *waiting_at; /* the one where it has run, while it has had no rate to estimate by */

    /* unread.c: of its sampled turns, with the past fading. */
    float sampled_count, sampled_ns, sampled_variance;
};

static inline bool cell_has_rate(const struct cell *cell) {
    return cell->windows[false].has_rate || cell->windows[true].has_rate;
}

/* The latest rate of that kind of work, else of the other kind, else zero. */
static inline double cell_rate(const struct cell *cell, bool is_long) {
    return cell->windows[cell->windows[is_long].has_rate ? is_long : !is_long].rate;
}

/* The cells of a CPU, cgroup or socket, by column. One allocation, released with free(). */
struct account {
    struct work *works; /* while the ledger is being settled, those that go by its rates */
    size_t n_cells;
    struct cell cells[];
};

/* Makes *account, which may be NULL, at least `n_cells` long. It may move. */
int account_reserve(struct account **account, size_t n_cells);

/* What unread.c keeps for one signal on one CPU. */
struct unread_sums {
    struct observation footprint; /* of reading the counters, with the past fading */
    double running_share;         /* of the time in which its group was enabled */
    double busy_rate;             /* of all the CPU's work in this period */
    struct observation pool;      /* counts of the unread turns that have no owner yet */
    /* By whether the turns were idle: their extent, and the count that their rates predict. */
    double extent[2], expected[2];
    double taken_in[2];         /* the part of `extent` whose counts came with a long turn's */
    double all_ns, taken_in_ns; /* the same two, busy or idle, in time */
    double variance, chance_variance; /* of `expected`: as seen, and if events were independent */
    double corrected;                 /* `expected`, after allowing for bursts */
    double moved;                     /* from long turns back to the pool */
};

/* One signal that is counted at a place. */
struct lane {
    size_t column;
    bool withdrawn;   /* starved or implausible: its observations are thrown away */
    bool hides_guest; /* withdrawn as a virtual machine has the PMU, whose work has no known rate */
    /* If the period did not hold a whole rotation, as on an idle CPU, the share of time that the
     * lane's group gets on average; else zero. */
    double planned_coverage;
    double counted_ns;            /* for the ledger's use */
    struct observation estimated; /* added to the place in this period, less WORK_SEEN_TWICE */
    struct unread_sums unread;
};

/* Where work is done: a CPU, or one instance of a shared PMU. */
struct place {
    struct account *account;
    size_t time_column; /* its `counted_ns` is time on the CPU */
    double ns;          /* for the ledger's use */
    size_t n_lanes;
    /* Signals that are not open for now, as in a pause. Their lanes follow the others. */
    size_t n_closed_lanes;
    struct lane lanes[PLAN_MAX_SIGNALS];
};

/* Forgets the last period's sums. Call it before entering the place's work. */
void place_begin_period(struct place *place);

enum work_kind {
    WORK_OF_CGROUP,  /* estimated from the cgroup's rates; goes to the cgroup and the place */
    WORK_OF_PLACE,   /* estimated from the place's own; `cgroup`, if any, gets counts but no time */
    WORK_SEEN_TWICE, /* a cgroup's, of which the place has its own reading; to the cgroup only */
};

struct work {
    enum work_kind kind;
    struct place *place;
    struct account *cgroup;
    struct work *next; /* for the ledger's use */
    bool is_long;      /* it is made of long turns */
    double ns;
    double longest_ns;    /* of its turns; zero if unknown */
    double unread_ns;     /* the part of `ns` whose counts are a share of the CPU's unread ones */
    double cpu_offset_ns; /* its CPU time by the scheduler's accounting, less `ns` */
    struct observation observations[]; /* one for each lane */
};

/* The account whose rates stand for this work. */
static inline struct account *work_rates(const struct work *work) {
    return work->kind == WORK_OF_PLACE ? work->place->account : work->cgroup;
}

/* Zero is a valid empty ledger. */
struct ledger {
    char *works;
    size_t size, capacity;
};

void ledger_done(struct ledger *ledger);

/* Adds work for the caller to fill in before the next call; NULL if memory ran out. The place and
 * the accounts must not move until the ledger is settled. */
struct work *ledger_add(struct ledger *ledger, struct place *place);

/* Work moves as the ledger grows, but its position holds until the ledger is settled. */
static inline size_t ledger_position(const struct ledger *ledger, const struct work *work) {
    return (size_t)((const char *)work - ledger->works);
}

static inline struct work *ledger_at(const struct ledger *ledger, size_t position) {
    return (void *)(ledger->works + position);
}

/* Ends the period, and empties the ledger. */
void ledger_settle(struct ledger *ledger);
