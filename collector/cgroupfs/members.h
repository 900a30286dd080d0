/* Whether a path means the same processes in two cgroup hierarchies. Each hierarchy has its own
 * directories and places tasks by itself, so equal paths alone show nothing. */
#pragma once

#include "collector/kernel/kernel.h"

enum members {
    /* Neither has a process that this PID namespace can see, or they could not be listed. */
    MEMBERS_UNKNOWN,
    MEMBERS_SAME,
    MEMBERS_DIFFER,
};

/* Compares the processes in and below two cgroups' directories. */
enum members members_compare(struct kernel *kernel, const char *directory, const char *other);
