/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the program on the cgroup_mkdir tracepoint and the sampler share. */
#pragma once

#include <linux/types.h>

/* The kernel queues this many records. A further one pushes the oldest out. */
#define MKDIR_QUEUE_LENGTH 2048

struct mkdir_record {
    __u64 id, parent_id;
    char name[256];
};
