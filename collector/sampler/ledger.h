/* The books. Work is entered as it was observed; settling estimates what was not, once, and adds
 * each estimate to one CPU and to one cgroup. So the two sides balance, and no total ever falls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collector/plan/plan.h"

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

    /* The work since the last estimate. None of it is in `total` yet. */
    struct observation evidence; /* what was observed */
    double unobserved_ns;        /* the rest of its time on a CPU */
    double carried_ns;           /* how much of both is left from earlier periods */

    struct observation recent; /* observed lately, with the past fading */
};

/* The cells of a CPU, cgroup or socket, by column. One allocation, released with free(). */
struct account {
    uint64_t period; /* the last in which it had work */
    size_t n_cells;
    struct cell cells[];
};

/* Makes *account, which may be NULL, at least `n_cells` long. It may move. */
int account_reserve(struct account **account, size_t n_cells);

/* Starts fetching the cells of an account, which may be NULL. It waits for the account's head. */
void account_prefetch(const struct account *account);

/* One signal that is counted at a place. */
struct lane {
    size_t column;
    bool withdrawn; /* starved or implausible: its observations are thrown away */
    /* Counts that belong to the place's unread time as a whole. Settling shares them out. */
    struct observation unread;
    struct observation footprint; /* of reading the counters, with the past fading */
    double weight;                /* for the ledger's use */
    struct observation estimated; /* added to the place in this period, less WORK_SEEN_TWICE */
};

/* Where work is done: a CPU, or one instance of a shared PMU. */
struct place {
    struct account *account;
    size_t time_column; /* its `counted_ns` is time on the CPU */
    double unread_ns;   /* for the ledger's use */
    size_t n_lanes;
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
    double ns;
    double unread_ns;  /* the part of `ns` whose counts are in the lanes' `unread` */
    double reading_ns; /* the part of the rest that went on reading the counters */
    struct observation observations[]; /* one for each lane */
};

/* Zero is a valid empty ledger. */
struct ledger {
    uint64_t period;
    char *works;
    size_t size, capacity;
};

void ledger_done(struct ledger *ledger);

/* Adds work for the caller to fill in before the next call; NULL if memory ran out. The place and
 * the accounts must not move until the ledger is settled. */
struct work *ledger_add(struct ledger *ledger, struct place *place);

/* Ends the period, and empties the ledger. */
void ledger_settle(struct ledger *ledger);
