/* From an entry to events on each instance of an uncore PMU. */
#pragma once

#include "collector/perf/plan/resolution.h"

/* Encodes `entry`, or the first of its alternatives that the host has. */
int resolve_uncore(const struct resolver *resolver, const struct catalog_entry *entry,
                   struct resolution *resolution);
