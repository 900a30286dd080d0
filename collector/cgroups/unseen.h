/* The paths of cgroups that the mirror never sees, as they come and go between two refreshes. They
 * come from the kernel's trace of new cgroups. */
#pragma once

#include "collector/cgroups/mirror.h"

struct unseen;

int unseen_new(struct kernel *kernel, enum hierarchy_kind hierarchy, struct unseen **ret);
void unseen_free(struct unseen *unseen);

/* Reads the trace, and forgets the cgroups whose work has all been reported. */
void unseen_refresh(struct unseen *unseen);

/* Whether every cgroup that was made before the last refresh is known. */
bool unseen_is_complete(const struct unseen *unseen);
size_t unseen_count(const struct unseen *unseen);

/* For a cgroup that the mirror lacks: writes its path in `buffer`, gives its parent's id, and
 * returns where the path starts. NULL if it is unknown. */
const char *unseen_path(struct unseen *unseen, const struct mirror *mirror, uint64_t id,
                        char buffer[PATH_MAX], uint64_t *parent_id);
