/* The events of the built-in signals and of PAPI's presets. */
#pragma once

#include "collector/perf/plan/resolution.h"

/* Both fill a zeroed resolution, and fail if memory or reading sysfs does. The second leaves
 * resolve_finish() to its caller. */
int resolve_builtin(const struct resolver *resolver, enum signal_id id, struct resolution *ret);
int resolve_preset(const struct resolver *resolver, const struct catalog_preset *preset,
                   struct resolution *ret);
