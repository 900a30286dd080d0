/* A second process that runs a job in a cgroup of its own, so that the first is free to be the
 * sampler. The product forks one; tests simulate it. */
#pragma once

#include <stdint.h>

#include "base/problem.h"

struct worker {
    const char *cgroup; /* its path in the hierarchy */

    /* Begins to do the job's operations, `runs` times over. */
    int (*start)(struct worker *worker, unsigned runs);
    /* Waits for them for at most `ns`. Returns 0 if they are still going. Returns 1 if they are
     * done, with the share of the time for which the worker had the CPU. */
    int (*wait)(struct worker *worker, uint64_t ns, double *own_share);
    /* Ends the process, and removes the cgroup. */
    void (*free)(struct worker *worker);
};

static inline void worker_free(struct worker *worker) {
    worker->free(worker);
}
DEFINE_CLEANUP(struct worker *, worker_free)

/* The `new_worker` of the runner for this machine. */
struct runner;
int worker_new_native(struct runner *runner, const char *mount, struct worker **ret,
                      struct problem *problem);
