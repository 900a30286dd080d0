/* Some kernels do not know that certain events count only on the lower counters. The plan gets them
 * those, but another program's events can push them off, and only the counts show it. */
#pragma once

#include "collector/perf/cpu_counters.h"
#include "collector/perf/health/faults.h"

/* Whether the CPU's DRAM loads or memory stalls contradict its L3 misses in the latest period. If
 * the period says too little, `was_misplaced` stands. Signals with `faults` are left out. */
bool events_are_misplaced(const struct plan *plan, const struct cpu_counters *cpu,
                          const enum signal_fault *faults, bool was_misplaced);
