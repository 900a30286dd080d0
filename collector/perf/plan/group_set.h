/* Filling a group set. */
#pragma once

#include "collector/perf/plan/resolution.h"

int group_set_init(struct group_set *set, size_t n_signals, size_t max_groups);
void group_set_done(struct group_set *set);

/* Counts `signal` by `terms` in the set's group `group`; a `group` of n_groups starts a new one.
 * It reuses events that the group has. False, with nothing changed, if the set is full. */
bool group_set_add_signal(struct group_set *set, size_t group, size_t signal,
                          const struct resolution *resolution, const struct resolved_term *terms);

/* Puts the events of `group` in the order of `events`, which are the same ones. */
void group_set_reorder(struct group_set *set, size_t n_signals, size_t group,
                       const struct plan_event *const *events);

/* How many events of `terms` the group does not have yet. */
size_t group_count_missing(const struct plan_group *group, const struct resolved_term *terms,
                           size_t n_terms);
