/* Learning what the kernel will not open or will not run, for the planner to work around. */
#pragma once

#include "collector/perf/state.h"

/* Probes the PMUs that `plan` uses, unless that has been done. True if one's size is new. */
bool learn_pmu_sizes(struct sampler *s, const struct plan *plan);

/* Splits the group or gives up on the event. False if `error` says nothing about either. */
bool learn_from_refusal(struct sampler *s, size_t core_type, const struct group_set *set,
                        const struct refusal *refusal, int error);

/* Splits groups that starve on most CPUs of a kind, and in time undoes that. True if the limits
 * have changed. */
bool learn_from_starvation(struct sampler *s, uint64_t now);
