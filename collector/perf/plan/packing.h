/* Fitting events on a core's counters, and sharing them out among the fewest groups. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PACKING_MAX_EVENTS 64
#define PACKING_MAX_ITEMS 64
#define PACKING_MAX_AT_ONCE 32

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
    uint32_t unenforced; /* other general counters, which Linux would give it all the same */
    /* The sampler would notice if it got a wrong counter. It is opened after its equals, so that it
     * is the first to be pushed there. */
    bool is_cross_checked;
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

/* NOLINTBEGIN(bugprone-macro-parentheses): `bit` is being declared */
#define FOREACH_BIT(bit, mask)                                                                     \
    for (uint64_t rest_##bit = (mask), bit; rest_##bit && (bit = __builtin_ctzll(rest_##bit), 1);  \
         rest_##bit &= rest_##bit - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline unsigned count_bits(uint64_t mask) {
    return (unsigned)__builtin_popcountll(mask);
}

static inline uint64_t all_general(const struct counter_pool *pool) {
    return (1ULL << pool->n_general) - 1;
}

/* Lists `events` in the order in which to open them: those that fewest counters can count first.
 * Returns how many there are. */
size_t packing_order(const struct counter_pool *pool, event_set events, size_t *order);

/* The general counters that `group` and the steady events take together, whatever the limit; -1 if
 * Linux, given them in that order, would not put each on a counter that can count it. */
int packing_counters_needed(const struct counter_pool *pool, event_set group);

/* Whether `group` can count beside the steady events on at most `counters` general counters. */
bool packing_fits(const struct counter_pool *pool, event_set group, unsigned counters);

/* Gives each item, which must fit the limit by itself, a group number, and returns how many groups
 * there are. The search is exhaustive up to a fixed effort, and then keeps the best found. */
size_t packing_solve(const struct counter_pool *pool, const event_set *items, size_t n_items,
                     size_t *group_of);
