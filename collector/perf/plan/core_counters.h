/* The counters that we may use on one core type, given the catalog, the NMI watchdog and
 * max_counters, and which of them each event needs. */
#pragma once

#include "collector/perf/plan/assignment.h"
#include "collector/perf/plan/resolution.h"

struct core_counters {
    struct counter_pool pool;
    const struct resolver *resolver;
    struct plan_event events[POOL_MAX_EVENTS]; /* those of the pool */
    size_t n_events;
    int max_counters;
    bool lacks_fixed;
    bool halved; /* by the kernel's workaround for an erratum of SMT */
};

void core_counters_init(struct core_counters *counters, const struct resolver *resolver,
                        const struct plan_pmu_size *size, int max_counters);

/* The signal's events in the pool, which gains those that are new. 0 if the pool is full. */
event_set core_counters_add(struct core_counters *counters, const struct resolution *resolution);

/* Whether Linux may give one of `events` a counter that cannot count it. */
bool core_counters_may_misplace(const struct core_counters *counters, event_set events);

/* Whether the signal `id` needs nothing but the base events, and may be taken from them. */
bool core_counters_is_base(const struct core_counters *counters, int id, event_set events);

/* Whether `events` can count if the kernel multiplexes them with the base ones. */
bool core_counters_fit_without_base(const struct core_counters *counters, event_set events);

/* Describes what keeps `events` from counting beside the base ones. */
void core_counters_obstacle(const struct core_counters *counters, event_set events, char *text,
                            size_t size);
