/* Which events stand for a signal on one kind of core of a host, before any are grouped. */
#pragma once

#include "collector/perf/plan/event_syntax.h"
#include "collector/perf/plan/plan.h"

enum event_pmu {
    PLACE_CORE,        /* on the core's counters */
    PLACE_PER_CPU,     /* on each CPU, without them */
    PLACE_SHARED,      /* on each instance of a shared PMU */
    PLACE_NORTHBRIDGE, /* on the core's counters, but counting for its whole node */
};

struct resolved_term {
    struct plan_event event;
    double factor;
};

struct resolved_instance {
    const struct host_pmu *pmu;
    struct resolved_term terms[CATALOG_MAX_TERMS];
};

/* The terms say what would be counted even where the status says that it cannot be. */
struct resolution {
    struct formula formula; /* without a group or terms yet */
    enum signal_scope scope;
    enum event_pmu place;
    char pmu[64]; /* as the catalog or the user names it */
    struct resolved_term terms[CATALOG_MAX_TERMS];
    size_t n_terms;

    /* PLACE_SHARED. The terms above are the first instance's or, without one, the catalog's. */
    struct resolved_instance *instances;
    size_t n_instances;
    unsigned pmu_counters; /* of each instance; 0 if unknown */
};

void resolution_done(struct resolution *resolution);

/* Gives the resolution a status other than STATUS_COUNTING, and its reason. Returns 0. */
int resolution_reject(struct resolution *resolution, enum signal_status status, const char *format,
                      ...) PRINTF_LIKE(3);

struct resolver {
    struct kernel *kernel;
    const struct host *host;
    const struct catalog *catalog;
    const struct host_core_type *type;
    const struct catalog_core *known; /* NULL for a CPU outside the catalog */
    char microarch[32];
    uint64_t advertised[2];  /* on Arm, the events from 0 and from 0x4000 that the PMU lists */
    bool has_generic_driver; /* the kernel does not know this CPU, and confines no event */
    bool is_named_model;     /* a virtual CPU, whose hardware may be a later one than it says */
};

int resolver_init(struct resolver *resolver, struct kernel *kernel, const struct host *host,
                  const struct catalog *catalog, size_t core_type);

/* Whether libpfm4's own detection is the best guide to this CPU's table. */
static inline bool resolver_trusts_libpfm(const struct resolver *resolver) {
    return !resolver->known && resolver->host->n_core_types == 1 && !resolver->host->imagined;
}

/* These fill a zeroed resolution. They fail only if memory or reading sysfs does. */
int resolve_builtin(const struct resolver *resolver, enum signal_id id, struct resolution *ret);
int resolve_custom(const struct resolver *resolver, const char *event, struct resolution *ret);

/* The parts that those two have in common. */

/* Fills in `has_generic_driver` and `is_named_model`. */
int resolver_read_trust(struct resolver *resolver);
/* On a named model, rejects the built-in signal `id`, or else `preset`, if a later CPU has other
 * events for it. */
void resolve_check_successors(const struct resolver *resolver, int id, const char *preset,
                              struct resolution *resolution);
/* Takes the fidelity, note and core events of `entry`. */
void resolve_entry(const struct resolver *resolver, const struct catalog_entry *entry,
                   struct resolution *resolution);
/* Encodes `entry`, or the first of its alternatives that the host has, for each instance. */
int resolve_shared(const struct resolver *resolver, const struct catalog_entry *entry,
                   struct resolution *resolution);
/* Rejects core events that this host cannot count, and names the events for people. */
void resolve_finish(const struct resolver *resolver, struct resolution *resolution);
int resolve_reject_no_pmu(const struct resolver *resolver, struct resolution *resolution);
int resolve_reject_unmatched(const struct resolver *resolver, const char *pattern,
                             struct resolution *resolution);
