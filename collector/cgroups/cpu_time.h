/* What a cgroup's own files say of its work. `path` is from the hierarchy's root. */
#pragma once

#include "collector/cgroups/hierarchy.h"

/* The CPU time of a cgroup and its descendants since it was made, in nanoseconds. */
int cpu_time_read(struct kernel *kernel, const struct cgroup_hierarchy *hierarchy, const char *path,
                  uint64_t *ret);

/* The same from the text of v1's cpuacct.usage, or else of v2's cpu.stat. */
int cpu_time_parse(const char *text, bool v1, uint64_t *ret);

/* Whether a task is in the cgroup or, on v2, below it; and whether one is in the cgroup itself.
 * Both are true if that cannot be read. */
bool cgroup_has_tasks(struct kernel *kernel, const struct cgroup_hierarchy *hierarchy,
                      const char *path);
bool cgroup_has_own_tasks(struct kernel *kernel, const struct cgroup_hierarchy *hierarchy,
                          const char *path);
