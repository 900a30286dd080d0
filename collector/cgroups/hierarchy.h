/* Choosing among the mounted cgroup hierarchies. */
#pragma once

#include <mntent.h>

#include "base/problem.h"
#include "collector/kernel/kernel.h"

struct cgroup_hierarchy {
    char mount[512];
    char cpu_mount[512]; /* has the CPU time of the same paths; empty if no hierarchy does */
    bool cpu_v1;         /* that one is cpuacct's, not v2 */
    /* Where cgroups' pressure and memory files can be; empty if nowhere. */
    char pressure_mount[512], memory_mount[512];
    bool memory_v1;
    bool v1;
    enum hierarchy_kind kind;
    bool partial; /* only a subtree is visible, as in a container with its own cgroup namespace */
};

enum cgroup_hierarchy_use {
    CGROUP_FOR_WORKLOADS,   /* v2, else a v1 one that has systemd's units, else perf_event's */
    CGROUP_FOR_PERF_EVENTS, /* whichever has the perf_event controller */
};

int cgroup_hierarchy_find(struct kernel *kernel, enum cgroup_hierarchy_use use,
                          struct cgroup_hierarchy *ret, struct problem *problem);

/* Cuts up a line of /proc/self/mountinfo in place; false if it is malformed. The options are those
 * of the superblock: for cgroup v1, its controllers. */
bool mountinfo_parse_line(char *line, struct mntent *ret);
