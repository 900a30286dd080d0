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

/* The last comparison, and what the other hierarchy's files said then. Zero is a valid start. */
struct members_check {
    enum members result;
    double activity; /* rises by 1 with each notable amount of what the files count */
    double bytes;
};

/* Comparing costs more than the files do. Once the processes have been the same, a newcomer matters
 * only if it moves the figures, so this says whether those in `now` have moved. */
bool members_check_is_due(const struct members_check *check, const struct members_check *now);

/* Compares the processes in and below `path` in two mounts. Where none can be seen, as in a
 * DaemonSet or after the last has ended, what was known before stands. */
void members_check_renew(struct members_check *check, const struct members_check *now,
                         struct kernel *kernel, const char *mount, const char *other_mount,
                         const char *path);
