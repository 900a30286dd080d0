/* A plan in the making, and the steps that complete it. Private to this folder. */
#pragma once

#include "collector/perf/plan/packing.h"
#include "collector/perf/plan/resolve.h"
#include "config/ratios.h"

/* One kind of core, and what each of the plan's signals comes to on it. */
struct draft_core {
    struct resolver resolver;
    struct resolution signals[PLAN_MAX_SIGNALS];
};

struct draft {
    const struct host *host;
    const struct config *config;
    const struct plan_limits *limits;
    struct plan *plan;
    const struct ratios *ratios;
    struct draft_core *cores; /* one for each of the host's core types */
};

static inline bool is_planned_on(const struct resolution *resolution, enum event_pmu place) {
    return resolution->formula.status == STATUS_COUNTING && resolution->place == place;
}

/* site.c: filling a site. */

int group_set_init(struct group_set *set, size_t n_signals, size_t max_groups);
void group_set_done(struct group_set *set);
bool plan_event_same(const struct plan_event *a, const struct plan_event *b);

/* Counts `signal` by `terms` in the site's group `group`; a `group` of n_groups starts a new one.
 * Events that the group has already are shared. False, with nothing changed, if the site is full.
 */
bool group_set_add_signal(struct group_set *set, size_t group, size_t signal,
                          const struct resolution *resolution, const struct resolved_term *terms);

/* Makes a core's groups ready to open: in the right order, and with exclude_guest if need be.
 * `groups` has each one's events in the pool, and none for those that take no counter. */
struct core_counters;
void group_set_finish(struct group_set *set, size_t n_signals, const struct core_counters *counters,
                      const event_set *groups);

/* counters.c: what a kind of core has, and what events need of it. */

struct core_counters {
    struct counter_pool pool;
    const struct resolver *resolver;
    struct plan_event events[PACKING_MAX_EVENTS]; /* those of the pool */
    size_t n_events;
    int max_counters;
    bool lacks_fixed;
    bool halved; /* by the kernel's workaround for an erratum of SMT */
};

void core_counters_init(struct core_counters *counters, const struct draft *draft,
                        size_t core_type);

/* The signal's events in the pool, which gains those that are new. 0 if the pool is full. */
event_set core_counters_add(struct core_counters *counters, const struct resolution *resolution);

/* Whether Linux may give one of `events` a counter that cannot count it. */
bool core_counters_may_misplace(const struct core_counters *counters, event_set events);

/* Whether `signal` needs nothing but the steady events, and may be taken from them. */
bool core_counters_is_steady(const struct core_counters *counters, int id, event_set events);

/* The last resort: whether `events` can count if the kernel multiplexes them with the steady ones.
 */
bool core_counters_fit_in_place_of_steady(const struct core_counters *counters, event_set events);

/* Describes what keeps `events` from counting beside the steady ones. */
void core_counters_obstacle(const struct core_counters *counters, event_set events, char *text,
                            size_t size);

/* The steps. */

/* minimal.c: adds to `wanted` the default signals that fit beside it without taking turns. */
int draft_choose_minimal(const struct draft *draft, bool wanted[SIGNAL_COUNT]);

/* units.c: makes the plan's units, or rejects the signals that cannot have theirs. */
int draft_add_uncore(struct draft *draft);

/* groups.c: makes the groups of one kind of core, or rejects the signals that fit in none. */
void draft_group_core(struct draft *draft, size_t core_type);
