/* Which cgroups qualify for a series, and under which labels. That is decided when a cgroup reaches
 * min_age. One that qualifies gets a candidate series on its node, so that resolving work is only a
 * look-up. A container that nothing has named is looked up again, ever less often. */
#pragma once

#include "collector/cgroups/mirror.h"
#include "collector/cgroups/series_set.h"
#include "config/config.h"

struct selection;

/* The mirror's nodes must have this size. */
extern const size_t selection_node_size;

/* NULL without memory. Release it with free(), after the mirror. */
struct selection *selection_new(struct kernel *kernel, struct mirror *mirror,
                                struct series_set *set, const struct cgroup_config *config);

/* Decides on the cgroups that have reached min_age, and looks again for names that were missing. */
void selection_update(struct selection *selection);

/* Decides on every cgroup again, and labels every series again. */
void selection_configure(struct selection *selection, const struct cgroup_config *config);

/* For the mirror's observer. */
void selection_add(struct selection *selection, struct node *node);
void selection_remove(struct selection *selection, struct node *node);
void selection_forget(struct node *node);

/* Whether max_depth, include, exclude and the kind of cgroup allow this path a series. */
bool selection_allows(const struct selection *selection, const char *path);

/* The number of live cgroups that qualify, the root aside; and one that changes with their set. */
size_t selection_count(const struct selection *selection);
uint64_t selection_generation(const struct selection *selection);

/* The series of a cgroup that qualifies, in any state; NULL for any other cgroup. */
struct series *node_series(const struct node *node);
bool node_is_exported(const struct node *node);
