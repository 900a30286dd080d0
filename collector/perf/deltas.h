/* What was counted in one period, and how that reaches the totals. A driver adds deltas as it has
 * observed them. deltas_apply() estimates the rest, and adds each result to one CPU and to one
 * cgroup alike. So the two agree, and no total ever falls. */
#pragma once

#include "base/buffer.h"
#include "collector/perf/cpu_counters.h"

enum delta_kind {
    /* Estimated by the cgroup's rates, and added to the cgroup and the CPU. */
    DELTA_OF_CGROUP,
    /* Estimated by the CPU's rates. If it has a cgroup, that gets the counts but no CPU time. */
    DELTA_OF_CPU,
    /* From a cgroup's own events, and added only to it. The CPU has a delta that includes this. */
    DELTA_OF_CGROUP_EVENTS,
};

struct delta {
    enum delta_kind kind;
    bool is_long; /* it is made of long runs */
    struct cpu_counters *cpu;
    struct totals *cgroup;
    struct delta *next; /* in totals.pending */
    double ns;
    double longest_ns;    /* of its runs; zero if unknown */
    double unread_ns;     /* the part of `ns` whose counts are a share of the CPU's unread runs */
    double cpu_offset_ns; /* its CPU time by the scheduler's accounting, less `ns` */
    struct observation observations[]; /* one for each of the CPU's open signals */
};

/* The totals whose rates stand for this delta. */
static inline struct totals *delta_rates(const struct delta *delta) {
    return delta->kind == DELTA_OF_CPU ? delta->cpu->totals : delta->cgroup;
}

/* A period's deltas, end to end. Zero is an empty list, and buffer_done() releases it. */
struct deltas {
    struct buffer all;
};

/* Adds a delta of zeros, for the caller to fill in before the next call; NULL without memory. The
 * CPU and the totals must not move until the deltas are applied. */
struct delta *deltas_add(struct deltas *deltas, enum delta_kind kind, struct cpu_counters *cpu);

/* Adds the period that cpu_counters_read() has read. NULL if it is empty or lost. */
struct delta *deltas_add_period(struct deltas *deltas, struct cpu_counters *cpu);

/* Deltas move as more are added, but their offsets hold until they are applied. */
size_t deltas_offset(const struct deltas *deltas, const struct delta *delta);
struct delta *deltas_at(const struct deltas *deltas, size_t offset);

/* Adds them all to the totals, and forgets them. */
void deltas_apply(struct deltas *deltas);
