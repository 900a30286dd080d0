/* The file descriptors that a plan needs. */
#pragma once

#include "collector/perf/plan/plan.h"

/* Raises the descriptor limit, and gives how many descriptors `plan` leaves unused. Fails with
 * -EMFILE, and the remedy, if the plan needs more than the limit. */
int plan_reserve_descriptors(struct kernel *kernel, const struct plan *plan, uint64_t *spare,
                             struct problem *problem);
