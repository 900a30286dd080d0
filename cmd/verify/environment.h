/* What the workloads are sized and placed by: the CPUs, caches and memory that they may use. */
#pragma once

#include "collector/host/host.h"

struct environment {
    int cpu;
    int other_cpu;           /* or -1 */
    int far_cpu;             /* in another socket, or -1 */
    int near_node, far_node; /* -1 unless there is another socket */
    size_t cache_bytes[4];   /* of data, by level; 0 if unknown */
    size_t free_bytes;
};

/* For workloads on `cpu`, which is online. Other CPUs come from `allowed`, memory from any node. */
void environment_find(struct kernel *kernel, const struct host *host, const struct cpuset *allowed,
                      int cpu, struct environment *ret);
