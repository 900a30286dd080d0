/* Signals on uncore PMUs, of which a host may have many instances. */
#pragma once

#include "collector/perf/plan/resolution.h"

/* Encodes `entry`, or the first of its alternatives that the host has, for each instance. */
int resolve_uncore(const struct resolver *resolver, const struct catalog_entry *entry,
                   struct resolution *resolution);
