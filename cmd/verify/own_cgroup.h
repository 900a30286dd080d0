/* A cgroup that is removed when its owner is done with it, or dies. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "base/problem.h"

struct own_cgroup {
    char path[64];            /* in the hierarchy: "/memstall-verify-..." */
    char directory[PATH_MAX]; /* in the filesystem */
    pid_t remover;            /* the process that removes it; 0 if there is none */
    int fd;                   /* the remover acts when every copy of this has been closed */
};

/* Makes one at the top of the hierarchy at `mount`. `cgroup` starts as zeros, and
 * own_cgroup_done() follows whatever the result. */
int own_cgroup_make(struct own_cgroup *cgroup, const char *mount, struct problem *problem);

/* Moves the process `pid` into it. That process should keep `fd` open for as long as it lives. */
int own_cgroup_add(const struct own_cgroup *cgroup, pid_t pid, struct problem *problem);

/* Returns when it has been removed. Every process that was added must have ended. */
void own_cgroup_done(struct own_cgroup *cgroup);
