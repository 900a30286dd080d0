/* Which CPUs are online, and the core, socket, NUMA node and level 3 cache of each. */
#pragma once

#include "base/cpuset.h"
#include "collector/kernel/kernel.h"

#define SYSFS_CPUS "%s/devices/system/cpu"

/* What sysfs does not tell is -1. */
struct host_cpu {
    int core; /* no other core of the socket has this number */
    int socket, numa_node;
    int l3_cache; /* the id of its level 3 cache */
    int die;      /* 0 where the kernel tells no dies apart */
};

struct topology {
    struct cpuset online, nohz_full;
    unsigned n_possible;
    struct host_cpu *cpus;
};

/* `ret` starts as zero. The caller frees its `cpus`, also after a failure. */
int topology_read(struct kernel *kernel, struct topology *ret);
