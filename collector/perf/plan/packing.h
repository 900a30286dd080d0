/* Sharing out items, which are sets of events that must stay together, among the fewest groups. */
#pragma once

#include "collector/perf/plan/assignment.h"

#define PACKING_MAX_ITEMS 64

/* Gives each item, which must fit the limit by itself, a group number, and returns how many groups
 * there are. The search is exhaustive up to a fixed effort, and then keeps the best found. */
size_t packing_solve(const struct counter_pool *pool, const event_set *items, size_t n_items,
                     size_t *group_of);
