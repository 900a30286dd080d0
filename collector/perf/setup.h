/* What is being counted, and where. monitor.c keeps this, and the modules below it only read it. */
#pragma once

#include "collector/perf/cpu_counters.h"

struct setup {
    struct kernel *kernel;
    const struct config *config;
    const struct host *host;
    const struct plan *plan;
    unsigned plan_number;       /* changes with the plan */
    bool is_paused;             /* the plan has no hardware events for now */
    uint64_t spare_descriptors; /* what the limit leaves beside the plan's */
    struct total_index index;
    struct cpu_counters **cpus; /* by CPU number; NULL for one that has never been opened */
    size_t n_cpus;
};

/* NULL unless that CPU is counting. */
static inline struct cpu_counters *counting_cpu(const struct setup *setup, size_t cpu) {
    struct cpu_counters *c = cpu < setup->n_cpus ? setup->cpus[cpu] : NULL;
    return c && c->is_counting ? c : NULL;
}

/* The next CPU after `c`, or the first if that is NULL, that is open or that is even counting. */
static inline struct cpu_counters *next_cpu(const struct setup *setup, const struct cpu_counters *c,
                                            bool only_counting) {
    for (size_t cpu = c ? (size_t)c->cpu + 1 : 0; cpu < setup->n_cpus; cpu++) {
        struct cpu_counters *next = setup->cpus[cpu];
        if (next && next->set && (next->is_counting || !only_counting))
            return next;
    }
    return NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `c` is being declared */
#define OPEN_CPU_FOREACH(c, setup)                                                                 \
    for (struct cpu_counters *c = NULL; (c = next_cpu(setup, c, false));)
#define COUNTING_CPU_FOREACH(c, setup)                                                             \
    for (struct cpu_counters *c = NULL; (c = next_cpu(setup, c, true));)
/* NOLINTEND(bugprone-macro-parentheses) */
