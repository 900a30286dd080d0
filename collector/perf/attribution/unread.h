/* When switches are too frequent for the budget, the hook reads the counters for only a sample of
 * runs. The counts of the other, unread, runs come as one sum for each CPU: the pool. This shares
 * the pool out among the cgroups that had those runs. unread_shares.c has the formula. */
#pragma once

#include "collector/perf/attribution/unread_shares.h"
#include "collector/perf/deltas.h"
#include "collector/perf/setup.h"

/* What is kept for one CPU. Zero is a valid start. */
struct unread_cpu {
    unsigned plan_number;
    struct unread_sums signals[PLAN_MAX_SIGNALS]; /* in the order of the CPU's */
};

struct unread;

/* The arguments must outlive it. NULL without memory. */
struct unread *unread_new(const struct setup *setup, const struct hook_params *params,
                          const struct deltas *deltas);
void unread_free(struct unread *unread);

/* Call these before and after a CPU's entries are added. */
void unread_begin_cpu(struct unread_cpu *sums, const struct cpu_counters *cpu,
                      unsigned plan_number);
void unread_end_cpu(struct unread_cpu *sums, const struct cpu_counters *cpu);

/* For HOOK_UNREAD and HOOK_READ_OVERHEAD, which belong to no cgroup. */
void unread_add_reserved(struct unread_cpu *sums, const struct cpu_counters *cpu,
                         enum hook_kind kind, const struct hook_entry *entry);

/* For any other entry, and the delta that was made of it. Without the memory to note it, its unread
 * time is estimated like any other that was not counted. */
void unread_add_delta(struct unread *unread, struct unread_cpu *sums, enum hook_kind kind,
                      const struct hook_entry *entry, const struct delta *delta);

/* Adds each delta's share to its observations, for the signals that are not withdrawn. */
void unread_share_out(struct unread *unread);
