/* Containers' names in the state files of containerd, nerdctl, CRI-O, Docker and Podman. */
#pragma once

#include "collector/cgroups/host_files.h"

/* Asks the runtime that the path shows or, for a bare id, each that makes such paths. */
bool runtime_find_names(struct host_files *files, const struct cgroup_path *path, struct names *n);

/* The OCI configuration of a CRI-O container, which has its pod's annotations; as
 * host_parse_json() gives it. */
json_t *crio_read_config(struct host_files *files, const char *id);
