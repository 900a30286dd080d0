/* Each CPU's times since boot, from /proc/stat. */
#pragma once

#include "collector/perf/setup.h"

struct cpu_times {
    uint64_t rest_ns;  /* idle, waiting for I/O or stolen; the kernel keeps these exactly */
    uint64_t guest_ns; /* running a virtual machine; only sampled by ticks */
};

/* Calls `fn` for each CPU that is counting and has a line there. */
int proc_stat_read(const struct setup *setup,
                   void (*fn)(struct cpu_counters *cpu, const struct cpu_times *times));
