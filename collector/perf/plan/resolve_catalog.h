/* From the catalog's entries to events: for built-in signals and PAPI's presets. */
#pragma once

#include "collector/perf/plan/resolve_uncore.h"

/* Both fill a zeroed resolution, and fail if memory or reading sysfs does. The second leaves
 * resolve_finish() to its caller. */
int resolve_builtin(const struct resolver *resolver, enum signal_id id, struct resolution *ret);
int resolve_preset(const struct resolver *resolver, const struct catalog_preset *preset,
                   struct resolution *ret);
