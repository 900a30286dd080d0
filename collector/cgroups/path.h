/* What a cgroup's path alone says about it. These functions read no file. */
#pragma once

#include "collector/cgroups/words.h"

enum cgroup_kind {
    CGROUP_PLAIN, /* a systemd unit, or anything unrecognised */
    CGROUP_POD,
    CGROUP_CONTAINER,
    CGROUP_MACHINE,
    CGROUP_JOB,
    CGROUP_PART, /* a monitor, or a cgroup inside a container, machine or job: it always folds */
};

enum runtime {
    RUNTIME_UNKNOWN, /* a bare id */
    RUNTIME_CONTAINERD,
    RUNTIME_CRIO,
    RUNTIME_DOCKER,
    RUNTIME_PODMAN,
};

/* Texts are raw bytes, and empty where they do not apply. */
struct cgroup_path {
    enum cgroup_kind kind;
    enum runtime runtime;
    unsigned depth;
    unsigned long user; /* whose slice it is in; 0 for none */
    char container_id[CONTAINER_ID_LENGTH + 1];
    char pod_uid[UUID_LENGTH + 1];
    char unit[NAME_MAX + 1];
    char workload[WORKLOAD_SIZE]; /* of a unit, machine or job */
    char text[PATH_MAX];          /* the path itself */
};

void cgroup_path_parse(const char *path, struct cgroup_path *ret);
