/* Looking up the names of containers and pods, in the kubelet's log folders and in the runtimes'
 * state files. */
#pragma once

#include "collector/cgroups/hierarchy.h"
#include "collector/cgroups/host_files.h"

/* One round of look-ups. It remembers directory listings, so it must not be kept for the next. */
struct name_lookup {
    struct host_files files;
    struct buffer container_logs, pod_logs;
    struct cgroup_hierarchy hierarchies[2]; /* where a pod's containers may be listed */
};

/* `host_root` is cgroups.host_root, or NULL. */
static inline struct name_lookup name_lookup_begin(struct kernel *kernel, const char *host_root) {
    return (struct name_lookup){{kernel, kernel->ops, host_root ?: "/"}};
}

void name_lookup_done(struct name_lookup *lookup);

/* For a pod or a container. -ENOENT if nothing names it yet; `ret` is filled even then. -EBUSY if
 * this round has read as much as it may, or a slow file system has yet to answer. */
int name_lookup_find(struct name_lookup *lookup, const struct cgroup_path *path, struct names *ret);
