/* A believable server's workloads, for the test-only daemon. */
#pragma once

#include "tests/sim/sim.h"

#define WORKLOADS_NAMED 9

struct workload {
    char path[256];
    char name[96]; /* the `workload` label that it should get */
    struct sim_profile profile;
    struct sim_task *tasks[64];
    size_t n_tasks;
};

/* Starts the first `n` of the named services and pods, then numbered services. The caller frees
 * the result. */
struct workload *workloads_start(struct sim *sim, size_t n);

/* Multiplies its cache and TLB misses per instruction by `factor`; its IPC falls with that. */
void workload_regress(struct sim *sim, struct workload *workload, double factor);
