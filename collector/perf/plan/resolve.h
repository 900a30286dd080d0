/* The events of any signal, the user's own included. */
#pragma once

#include "collector/perf/plan/resolution.h"

/* Fills a zeroed resolution for the built-in signal `id` or, if that is -1, for the custom `event`.
 * An event that is wrong or absent is a status. It fails only if memory or reading sysfs does. */
int resolve_signal(const struct resolver *resolver, int id, const char *event,
                   struct resolution *ret);
