/* Each CPU's times since boot, from /proc/stat. */
#pragma once

#include "collector/perf/state.h"

struct cpu_times {
    uint64_t rest_ns;  /* idle, waiting for I/O or stolen; the kernel keeps these exactly */
    uint64_t guest_ns; /* running a virtual machine; only sampled by ticks */
};

/* Calls `fn` for each started station that has a line there. */
int proc_stat_read(struct sampler *s, void (*fn)(struct station *, const struct cpu_times *));
