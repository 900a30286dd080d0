/* Which of a catalog entry and its alternatives (`otherwise`) holds on this host. */
#pragma once

#include "collector/perf/plan/resolver.h"

/* The first from `entry` on whose conditions the host meets. NULL only if `entry` is. */
const struct catalog_entry *entry_first_applying(const struct resolver *resolver,
                                                 const struct catalog_entry *entry);

/* Whether the core's PMU has all the events of `entry`. */
bool entry_is_countable(const struct resolver *resolver, const struct catalog_entry *entry);

/* The first that applies or, if the core's PMU lacks one of its events, a later one that it has. */
const struct catalog_entry *entry_choose(const struct resolver *resolver,
                                         const struct catalog_entry *entry);
