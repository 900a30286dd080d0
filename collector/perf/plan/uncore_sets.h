/* Where the socket and cache signals are opened: once for each piece of hardware. */
#pragma once

#include "collector/perf/plan/resolution.h"

/* Makes the plan's `uncore`, and rejects the signals that cannot be read there. `resolver` and
 * `signals` are those of the first core type. */
int uncore_sets_make(struct plan *plan, const struct resolver *resolver,
                     const struct config *config, struct resolution *signals);
