/* The plan: which events to open, in which groups and on which CPUs. Making one opens nothing. */
#pragma once

#include "collector/perf/plan/plan_types.h"

/* Signals and core types keep their indices from one plan to the next, whatever the limits, but
 * `minimal` depends on the PMUs' sizes. An event that this host lacks is a status, not a failure.
 * It has `catalog` read the host's core types, and points into it, but into no other argument. */
int plan_build(struct kernel *kernel, const struct host *host, struct catalog *catalog,
               const struct config *config, const struct plan_limits *limits, struct plan **ret,
               struct problem *problem);
void plan_free(struct plan *plan);
DEFINE_CLEANUP(struct plan *, plan_free)

/* Raises the descriptor limit, and gives how many descriptors `plan` leaves unused. Fails with
 * -EMFILE, and the remedy, if the plan needs more than the limit. */
int plan_reserve_descriptors(struct kernel *kernel, const struct plan *plan, uint64_t *unused,
                             struct problem *problem);

/* Finds custom events that would be wrong on any machine, such as bad syntax or an unknown preset,
 * and describes them as config_load() would. */
int plan_check_config(const struct config *config, struct problem *problem);
