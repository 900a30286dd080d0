/* What other workloads asked of the L3 caches in which each cgroup ran. In a period, a cgroup's
 * total on one core type gains
 *
 *     sum over caches of (its time there / its time in all) * (fills there - its workload's)
 *
 * So its rate is the traffic that the cgroup meets, however many CPUs it uses. */
#pragma once

#include "collector/cgroups/view.h"
#include "collector/perf/deltas.h"
#include "collector/perf/setup.h"

struct neighbours;

struct neighbours *neighbours_new(const struct setup *setup); /* NULL without memory */
void neighbours_free(struct neighbours *n);

/* Call the first after the health checks, and the second once the deltas have been applied. It
 * takes their stays. */
void neighbours_begin_period(struct neighbours *n);
void neighbours_end_period(struct neighbours *n, struct deltas *deltas);

void neighbours_emit(const struct neighbours *n, struct cgroup_tree *tree, struct metrics *table);
