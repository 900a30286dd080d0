/* The names of containers and pods, from files that the kubelet and the runtimes keep. */
#pragma once

#include "collector/cgroups/path.h"
#include "collector/kernel/kernel.h"

/* Only letters, digits, '.', '_' and '-'; empty where unknown. */
struct names {
    enum runtime runtime;
    bool is_sandbox;
    bool kubelet_omits_it; /* it has log links for other containers, but none for this one */
    char namespace[NAME_MAX + 1], pod[NAME_MAX + 1], container[NAME_MAX + 1];
};

/* Remembers directory listings, so it should serve one round of look-ups only. */
struct name_source {
    struct kernel *kernel;
    const char *host_root;
    struct buffer container_logs, pod_logs;
    size_t bytes_read;
    char denied[PATH_MAX]; /* the first file that could not be read for want of permission */
};

void name_source_done(struct name_source *source);

/* For a pod or a container. -ENOENT if nothing names it yet; `ret` is filled even then. -EBUSY if
 * this round has read its fill. */
int names_find(struct name_source *source, const struct cgroup_path *path, struct names *ret);
