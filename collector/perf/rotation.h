/* Multiplexing: each CPU has one of its rotating groups enabled at a time, for a slice. Left to the
 * kernel, that would starve other users of the PMU and wake idle CPUs hundreds of times a second.
 */
#pragma once

#include "collector/perf/attribution/driver.h"

/* The part of the overhead budget that rotation may use, where there is any. */
#define ROTATION_BUDGET_SHARE 0.2

/* Call this before each time that a CPU's counters are opened. */
int rotation_prepare(struct cpu_counters *cpu);

/* Finds out from the CPU's latest period whether it is idle. */
void rotation_note_load(struct cpu_counters *cpu);

/* When rotation_run() is next due; UINT64_MAX if nothing rotates. */
uint64_t rotation_deadline(const struct setup *setup);

/* Ends the slices that are due, and tells the driver. `seed` is for their random lengths. */
void rotation_run(const struct setup *setup, struct driver *driver, uint64_t *seed);
