/* The groups of one core type. The base group, of cycles and instructions, always counts, as do
 * the groups that need no counter. The others rotate, each with one slice. */
#pragma once

#include "collector/perf/plan/core_counters.h"
#include "config/ratios.h"

/* Fills the empty group set of the plan's `core_type`, given each signal's resolution there, and
 * rejects those that fit in no group. `counters` comes in without events. */
void groups_make(struct plan *plan, size_t core_type, struct resolution *signals,
                 struct core_counters *counters, const struct plan_core_limits *limits,
                 const struct ratios *ratios);
