/* The events that stand for a signal on one core type, before any are grouped. */
#pragma once

#include "collector/perf/plan/resolver.h"

enum event_pmu {
    ON_CORE,        /* on the core's counters */
    ON_EACH_CPU,    /* on each CPU, by a PMU that needs none of them */
    ON_UNCORE,      /* on each instance of an uncore PMU */
    ON_NORTHBRIDGE, /* on the core's counters, but counting for its whole node */
};

struct resolved_term {
    struct plan_event event;
    double factor;
};

struct resolved_instance {
    const struct host_pmu *pmu;
    size_t channel; /* where one PMU counts each memory channel by events of its own; else 0 */
    struct resolved_term terms[CATALOG_MAX_TERMS];
};

/* The terms say what would be counted even where the status says that it cannot be. */
struct resolution {
    struct formula formula; /* without a group or terms yet */
    enum signal_scope scope;
    enum event_pmu counted_on;
    char pmu[64]; /* as the catalog or the user names it */
    struct resolved_term terms[CATALOG_MAX_TERMS];
    size_t n_terms;

    /* ON_UNCORE. The terms above are the first instance's or, without one, the catalog's. */
    struct resolved_instance *instances;
    size_t n_instances;
    unsigned pmu_counters; /* of each instance; 0 if unknown */
};

void resolution_done(struct resolution *resolution);

void resolution_add_term(struct resolution *res, const char *name, uint32_t type, uint64_t config,
                         double factor);

/* Takes the fidelity, note and core events of `entry`. */
void resolve_entry(const struct resolver *resolver, const struct catalog_entry *entry,
                   struct resolution *resolution);

/* Gives the resolution a status other than STATUS_COUNTING, and its reason. Returns 0. */
int resolution_reject(struct resolution *resolution, enum signal_status status, const char *format,
                      ...) PRINTF_LIKE(3);

/* Both reject with STATUS_NO_PMU: for want of the core's PMU, or of one that matches `pattern`. */
int resolve_reject_no_pmu(const struct resolver *resolver, struct resolution *resolution);
int resolve_reject_unmatched(const struct resolver *resolver, const char *pattern,
                             struct resolution *resolution);

/* The last step: rejects core events that this host cannot count, and names the events. */
void resolve_finish(const struct resolver *resolver, struct resolution *resolution);

static inline bool is_planned_on(const struct resolution *resolution, enum event_pmu pmu) {
    return resolution->formula.status == STATUS_COUNTING && resolution->counted_on == pmu;
}
