/* The sampler: opens what the plan says, rotates and reads it, and keeps the totals.
 * It has no timer of its own: its owner calls sampler_run() at each deadline. */
#pragma once

#include "base/problem.h"
#include "collector/kernel/kernel.h"
#include "collector/snapshot/snapshot.h"
#include "config/config.h"

struct sampler;

/* Starts counting. Fails if it is not allowed to count anything. `kernel` must outlive the sampler,
 * and `config` its use here. */
int sampler_new(struct kernel *kernel, const struct config *config, struct sampler **ret,
                struct problem *problem);
void sampler_free(struct sampler *sampler);
DEFINE_CLEANUP(struct sampler *, sampler_free)

/* When sampler_run() is next due, on the kernel seam's monotonic clock. */
uint64_t sampler_deadline(const struct sampler *sampler);

/* Does what is due, and says whether that included a sample. Trouble is logged and retried. */
bool sampler_run(struct sampler *sampler);

/* Takes a sample at once, off the schedule. */
void sampler_sample(struct sampler *sampler);

/* The totals now, valid until the next call on this sampler. NULL if memory ran out. */
struct snapshot *sampler_snapshot(struct sampler *sampler);

/* Moves to `config`, keeping the totals of every signal that survives. On failure the old
 * configuration stays in use; on success it may be freed. */
int sampler_reconfigure(struct sampler *sampler, const struct config *config,
                        struct problem *problem);

/* Gives up every hardware counter, or takes them back. The kernel's signals go on. */
void sampler_pause(struct sampler *sampler, bool paused);
