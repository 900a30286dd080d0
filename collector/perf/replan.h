/* Making the plan come true, and planning again around whatever the kernel will not do. */
#pragma once

#include "collector/perf/state.h"

/* Plans for the host as it is now, and opens what has changed, for attribution_start() to start.
 * Stations whose groups stay the same are left running. After a failure the sampler is sound, but
 * may count less. */
int replan(struct sampler *s, struct problem *problem);

/* Whether a new plan is called for: by hotplug, by a group that never runs and can be split, or
 * because it is time to try the unsplit groups again. Adjusts the limits to suit. */
bool replan_is_due(struct sampler *s, uint64_t now);
