/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the BPF programs and the sampler share about cgroups. */
#pragma once

#include <linux/types.h>

/* The hierarchies that the programs can follow. */
enum hierarchy_kind {
    HIERARCHY_V2,
    /* The v1 hierarchy that has this controller. */
    HIERARCHY_PERF_EVENT,
    HIERARCHY_MEMORY,
    HIERARCHY_PIDS,
    HIERARCHY_KIND_COUNT,
};

/* The kernel queues this many records of new cgroups. A further one pushes the oldest out. */
#define MKDIR_QUEUE_LENGTH 2048

struct mkdir_record {
    __u64 id, parent_id;
    char name[256];
};
