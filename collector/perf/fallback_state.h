/* Shared by fallback.c, which books the counts, and fallback_events.c, which opens the events. */
#pragma once

#include "collector/perf/fallback.h"

/* A cgroup that the tree has chosen to be counted. */
struct leaf {
    uint64_t id;
    bool is_wanted;
    bool is_broken;
    uint64_t retry_ns;         /* if its events could not be opened; else 0 */
    uint64_t missed_ns;        /* CPU time from before they were opened, not booked yet */
    int64_t cpu_ns;            /* by cpu.stat, as far as it has been booked; negative if unknown */
    double period_ns;          /* by its events, in this period */
    double cpu_share;          /* of that, what cpu.stat has */
    struct counters *on_cpu[]; /* n_cpus of them */
};

/* One leaf's work on one CPU in this period. */
struct leaf_work {
    struct leaf *leaf;
    size_t position; /* in the ledger */
    size_t core_type;
};

struct fallback {
    struct buffer works; /* of struct leaf_work */
    size_t n_cpus;
    struct leaf **leaves;
    size_t n_leaves;
    size_t room; /* for so many, within the budget of descriptors */
    /* What "/" has been given too much of, from readings that were not simultaneous. */
    double debt[PLAN_MAX_CORE_TYPES][PLAN_MAX_SIGNALS], time_debt[PLAN_MAX_CORE_TYPES];
    double leaf_ns[PLAN_MAX_CORE_TYPES]; /* in this period */
};

/* As fallback_open(), but only if the choice of cgroups may have changed or some events failed. */
void fallback_open_if_due(struct sampler *s);
