/* Choosing the cgroups to count, where only so many can be and they must not nest. Those that are
 * counted report their own CPU time. How busy the others are is read from their files, and only
 * while room is short. */
#pragma once

#include "collector/cgroups/hierarchy.h"
#include "collector/cgroups/selection.h"

/* The longest that a caller may wait between two choices while the last was not final. */
#define LEAVES_MAX_PAUSE_NS (5 * NS_PER_S)

/* Gives series to the busiest leaves, at most `room` of them. Returns whether the choice is final:
 * every leaf, and nothing else, is exported. */
bool leaves_choose(struct kernel *kernel, const struct cgroup_hierarchy *hierarchy,
                   const struct mirror *mirror, struct series_set *set, size_t room,
                   size_t max_count);

/* Whether a live cgroup qualifies for a series, and has no descendant that does. */
bool node_is_leaf(const struct node *node);
