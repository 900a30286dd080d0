/* The counters that Linux will give a group's events. It takes the events with the fewest choices
 * first, by its own tables, and those with as many in the order in which they were opened. Each
 * gets a fixed counter or else the lowest free general one, and is never moved to make room. That
 * is perf_assign_events() in arch/x86/events/core.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define POOL_MAX_EVENTS 64
#define POOL_MAX_AT_ONCE 32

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
    /* The sampler checks its count against others, and would notice a wrong counter. It is opened
     * after events with as many choices, so that if one gets a wrong counter, this one does. */
    bool is_cross_checked;
};

struct counter_pool {
    unsigned n_general;
    uint32_t fixed_taken; /* the fixed counter that the NMI watchdog holds, as a mask */
    bool general_taken;   /* the watchdog holds a general counter instead */
    unsigned limit;       /* the most general counters that we may use at once */
    /* An item that is larger by itself may exceed these two. */
    unsigned preferred;  /* the most general counters that a group should use */
    unsigned max_events; /* in a group; 0 for any number */
    struct counter_need events[POOL_MAX_EVENTS];
    event_set base; /* cycles and instructions, which count beside every group */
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
size_t assignment_order(const struct counter_pool *pool, event_set events, size_t *order);

/* The general counters that `group` and the base events take together, whatever the limit; -1 if
 * Linux, given them in that order, would not put each on a counter that can count it. */
int assignment_counters_needed(const struct counter_pool *pool, event_set group);

/* Whether `group` can count beside the base events on at most `counters` general counters. */
bool assignment_fits(const struct counter_pool *pool, event_set group, unsigned counters);
