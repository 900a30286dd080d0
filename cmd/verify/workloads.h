/* The workloads, and what each signal must read under them. */
#pragma once

#include "cmd/verify/runner.h"
#include "collector/kernel/kernel.h"

#define WORKLOAD_MAX_CHECKS 16

/* What a count is divided by, if not by another signal's. */
enum {
    PER_OPERATION = -1,
    PER_NANOSECOND = -2,
};

struct expectation {
    int signal;
    int per;         /* a signal_id, or one of the above */
    double min, max; /* a `min` of 0 can catch a counter out, but cannot vouch for it */
};

/* Where the workloads will run. */
struct setting {
    int cpu;
    int other_cpu;           /* or -1 */
    int far_cpu;             /* in another socket, or -1 */
    int near_node, far_node; /* -1 unless there is another socket */
    size_t cache_bytes[4];   /* of data, by level; 0 if unknown */
    size_t free_bytes;
};

struct workload {
    const char *name;
    const char *operation; /* "load" */
    /* Fills the job in, and returns NULL; or says why the workload cannot run there. */
    const char *(*fit)(const struct setting *setting, struct job *job);
    struct expectation expectations[WORKLOAD_MAX_CHECKS]; /* up to the first `max` of 0 */
    bool is_compared; /* it also runs under the daemon's plan, as its counts are repeatable */
};

extern const struct workload workloads[];
extern const size_t n_workloads;

/* Describes `cpu`, which is online. Other CPUs come from `allowed`, and memory from any node. */
struct host;
void setting_find(struct kernel *kernel, const struct host *host, const struct cpuset *allowed,
                  int cpu, struct setting *ret);
