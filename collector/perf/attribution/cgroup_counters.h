/* Keeps the kernel's cgroup events open on the leaves that the cgroup tree chooses: a copy of each
 * CPU's groups for each leaf, as far as the descriptors go. */
#pragma once

#include "collector/perf/attribution/driver.h"

struct leaf {
    uint64_t id;
    bool is_wanted;
    bool needs_reopening;
    uint64_t retry_ns;  /* if its events could not be opened; else 0 */
    uint64_t missed_ns; /* CPU time from before they were opened, which has no delta yet */
    int64_t cpu_ns;     /* by cpu.stat, as far as it has deltas; negative if unknown */
    double period_ns;   /* by its events, in this period */
    double cpu_share;   /* of that, what cpu.stat has */
    struct counters *on_cpu[];
};

struct cgroup_counters;

struct cgroup_counters *cgroup_counters_new(struct driver *driver); /* NULL without memory */
void cgroup_counters_free(struct cgroup_counters *c);

/* Returns their number. */
size_t cgroup_counters_leaves(const struct cgroup_counters *c, struct leaf *const **ret);

/* Has the tree choose its leaves, and opens and closes events to match. Unless `always`, it goes
 * through the leaves only if the choice may have changed or some events have failed. */
void cgroup_counters_update(struct cgroup_counters *c, bool always);

void cgroup_counters_close_cpu(struct cgroup_counters *c, int cpu);
