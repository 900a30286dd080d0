/* What the kernel has shown that it will not open or will not run, for the planner to avoid. */
#pragma once

#include "collector/perf/setup.h"

struct limits;

struct limits *limits_new(void); /* released with free(); NULL without memory */

/* The limits for a plan that is made now. */
const struct plan_limits *limits_for_plan(struct limits *limits, const struct setup *setup,
                                          bool paused);

/* What a plan would have to do about virtual machines now. */
enum plan_guests limits_guests(const struct limits *limits, const struct setup *setup);

/* Forgets what goes by the signals' indexes in the plan, when those are about to change. */
void limits_forget_signals(struct limits *limits);

/* The errno with which a signal's event was refused; 0 if it was not. */
int limits_refusal(const struct limits *limits, size_t core_type, size_t signal);

/* Each of the following returns whether the limits have changed, so that a new plan is due. */

/* Probes the size of each core PMU that `plan` uses, unless that has been done. */
bool limits_probe_pmus(struct limits *limits, const struct setup *setup, const struct plan *plan);

/* Splits the group that failed to open with `error`, or gives up on the event. */
bool limits_note_failure(struct limits *limits, const struct setup *setup, size_t core_type,
                         const struct group_set *set, const struct open_failure *failure,
                         int error);

/* Splits the groups that starve on most CPUs of a core type, and in time joins them again. */
bool limits_note_starvation(struct limits *limits, const struct setup *setup);
