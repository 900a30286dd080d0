/* The part of the seam that reports each cgroup as it is made, however briefly it lives. */
#pragma once

#include "collector/kernel/bpf/hierarchy_abi.h"
#include "collector/kernel/bpf/mkdir_abi.h"

struct kernel;

struct mkdir_trace {
    /* Takes the oldest record from the queue; -ENOENT if there is none. */
    int (*next)(struct mkdir_trace *trace, struct mkdir_record *ret);
    void (*free)(struct mkdir_trace *trace);
};

/* The running kernel's kernel_ops.trace_mkdirs. */
int linux_trace_mkdirs(struct kernel *k, enum hierarchy_kind hierarchy, struct mkdir_trace **ret);
