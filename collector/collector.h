/* The collector: runs every source on its schedule, and gathers their series in one metric table.
 * It has no timer of its own. Its owner calls collector_run() at each deadline. */
#pragma once

#include "base/problem.h"
#include "collector/kernel/kernel.h"
#include "collector/metrics/table.h"
#include "config/config.h"

struct collector;

/* Starts counting. Fails if it is not allowed to count anything. `kernel` must outlive the
 * collector, and `config` its use here. */
int collector_new(struct kernel *kernel, const struct config *config, struct collector **ret,
                  struct problem *problem);
void collector_free(struct collector *collector);
DEFINE_CLEANUP(struct collector *, collector_free)

/* When collector_run() is next due, on the kernel seam's monotonic clock. However long the
 * interval, the first sample comes within a second. */
uint64_t collector_deadline(const struct collector *collector);

/* Does what is due, and says whether that included a sample. Trouble is logged and retried. */
bool collector_run(struct collector *collector);

/* Takes a sample at once, off the schedule. */
void collector_sample(struct collector *collector);

/* Replaces the contents of `table` with the totals as they are now. It changes nothing in the
 * collector, and fails only for lack of memory. */
int collector_emit(const struct collector *collector, struct metrics *table);

/* Moves to `config`, keeping the totals of every signal that survives. On failure the old
 * configuration stays in use; on success it may be freed. */
int collector_reconfigure(struct collector *collector, const struct config *config,
                          struct problem *problem);

/* Gives up every hardware counter, or takes them back. Software events go on counting. Asking for
 * the state that it is in does nothing. */
void collector_pause(struct collector *collector, bool paused);
