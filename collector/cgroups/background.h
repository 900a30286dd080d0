/* Look-ups in folders that may be on a network file system, such as users' homes. A read there can
 * hang for hours, so it runs on a thread of its own and the sampler waits only briefly. */
#pragma once

#include "collector/cgroups/host_files.h"

/* Looks for a container's names in `folder`. It may use the kernel only through `files`. */
typedef bool (*folder_lookup_fn)(struct host_files *files, const char *folder,
                                 const struct cgroup_path *path, struct names *n);

/* Gives what `lookup` gives, if that comes in time. Otherwise it gives false and keeps the result
 * for a later call; the error in `files` is then -EBUSY, until the folder counts as hung. Only one
 * thread may call this. */
bool lookup_in_background(folder_lookup_fn lookup, struct host_files *files, const char *folder,
                          const struct cgroup_path *path, struct names *n);
