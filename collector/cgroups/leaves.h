/* Choosing the cgroups to count, where only so many can be and they must not nest. Those that are
 * counted report their own CPU time. How busy the others are is read from their files, and only
 * while room is short. */
#pragma once

#include "collector/cgroups/hierarchy.h"
#include "collector/cgroups/selection.h"

struct leaves;

/* NULL without memory. */
struct leaves *leaves_new(struct kernel *kernel, const struct cgroup_hierarchy *hierarchy,
                          const struct mirror *mirror, const struct selection *selection,
                          struct series_set *set, struct slots *slots);
void leaves_free(struct leaves *leaves);

/* As cgroup_tree_choose_leaves(). */
bool leaves_choose(struct leaves *leaves, size_t room, size_t max_count);

/* Makes the next choice due. Forget the readings after a time in which the leaves were not in
 * use, or the CPU time since then would count as hidden. */
void leaves_reset(struct leaves *leaves, bool forget_readings);

/* Whether a live cgroup qualifies for a series, and has no descendant that does. */
bool node_is_leaf(const struct node *node);
