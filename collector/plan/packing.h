/* Fitting events on a core's counters, and sharing them out among the fewest groups. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PACKING_MAX_EVENTS 64
#define PACKING_MAX_ITEMS 64

typedef uint64_t event_set; /* bit i stands for a pool's events[i] */

/* Registers that some Intel events need besides a counter. Equal values share one. */
enum extra_register {
    EXTRA_NONE,
    EXTRA_OFFCORE, /* there are two of these, and one of each other kind */
    EXTRA_LATENCY,
    EXTRA_FRONTEND,
    EXTRA_COUNT,
};

struct counter_need {
    uint32_t general; /* a mask of the general counters that can take the event */
    int fixed;        /* a fixed counter that also can, or -1 */
    enum extra_register extra;
    uint64_t extra_value;
};

struct counter_pool {
    unsigned n_general;
    uint32_t fixed_taken; /* by the NMI watchdog, */
    bool general_taken;   /* or else it needs any one general counter */
    unsigned limit;       /* the most general counters that we may use at once */
    unsigned preferred;   /* the most that we use, but for an item that needs more by itself */
    unsigned max_events;  /* in a group, but for an item that has more by itself; 0 for any */
    struct counter_need events[PACKING_MAX_EVENTS];
    event_set steady; /* these count beside every group, on counters of their own */
};

/* The general counters that `group` and the steady events take together, whatever the limit;
 * -1 if the hardware cannot count them at once. */
int packing_counters_needed(const struct counter_pool *pool, event_set group);

/* Whether `group` can count beside the steady events on at most `counters` general counters. */
bool packing_fits(const struct counter_pool *pool, event_set group, unsigned counters);

/* Gives each item, which must fit the limit by itself, a group number, and returns how many groups
 * there are. The search is exhaustive up to a fixed effort, and then keeps the best found. */
size_t packing_solve(const struct counter_pool *pool, const event_set *items, size_t n_items,
                     size_t *group_of);
