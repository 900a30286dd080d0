/* From the catalog's entries to events: for built-in signals, PAPI's presets and uncore PMUs. */
#pragma once

#include "collector/perf/plan/resolution.h"

/* Both fill a zeroed resolution, and fail if memory or reading sysfs does. The second leaves
 * resolve_finish() to its caller. */
int resolve_builtin(const struct resolver *resolver, enum signal_id id, struct resolution *ret);
int resolve_preset(const struct resolver *resolver, const struct catalog_preset *preset,
                   struct resolution *ret);

/* Takes the fidelity, note and core events of `entry`. */
void resolve_entry(const struct resolver *resolver, const struct catalog_entry *entry,
                   struct resolution *resolution);

/* Encodes `entry`, or the first of its alternatives that the host has, for each instance of its
 * uncore PMU. */
int resolve_uncore(const struct resolver *resolver, const struct catalog_entry *entry,
                   struct resolution *resolution);
