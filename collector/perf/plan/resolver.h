/* One core type of a host: which of the catalog's it is, and what its kernel and its hypervisor
 * can be trusted with. */
#pragma once

#include "collector/perf/plan/plan_types.h"

struct resolver {
    struct kernel *kernel;
    const struct host *host;
    const struct catalog *catalog;
    const struct host_core_type *type;
    const struct catalog_core *known; /* NULL for a CPU outside the catalog */
    char microarch[32];
    struct event_tables *tables; /* the configuration's, for custom events; set after init */
    uint64_t advertised[2];      /* on Arm, the events from 0 and from 0x4000 that the PMU lists */
    bool has_generic_driver;     /* the kernel does not know this CPU, and confines no event */
    bool has_wide_umask;         /* on Intel, the kernel passes on a unit mask's second byte */
    bool has_llc_events; /* an Intel CPU outside the catalog has the last-level cache events */
    bool is_named_model; /* a virtual CPU, whose hardware may be a later one than it says */
};

int resolver_init(struct resolver *resolver, struct kernel *kernel, const struct host *host,
                  const struct catalog *catalog, size_t core_type);

/* Whether the core's PMU would take this event, but count nothing or something else. */
bool resolver_lacks_event(const struct resolver *resolver, uint64_t config);

/* Whether the CPU has the events that its architecture defines, as far as it advertises them. */
bool resolver_has_architectural_events(const struct resolver *resolver);
