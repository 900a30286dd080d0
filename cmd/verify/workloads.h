/* The workloads, and what each signal must read under them. */
#pragma once

#include "cmd/verify/runner.h"
#include "collector/host/host.h"

/* What the workloads are sized and placed by: the CPUs, caches and memory that they may use. */
struct environment {
    int cpu;
    int other_cpu;           /* or -1 */
    int far_cpu;             /* in another socket, or -1 */
    int near_node, far_node; /* -1 unless there is another socket */
    size_t cache_bytes[4];   /* of data, by level; 0 if unknown */
    size_t free_bytes;
};

/* For workloads on `cpu`, which is online. Other CPUs come from `allowed`, memory from any node. */
void environment_find(struct kernel *kernel, const struct host *host, const struct cpuset *allowed,
                      int cpu, struct environment *ret);

/* What a count is divided by, if not by another signal's. */
enum {
    PER_OPERATION = -1,
    PER_NANOSECOND = -2,
};

struct expectation {
    int signal;
    int per;           /* a signal_id, or one of the above */
    double min, max;   /* with a `min` of 0 it can fail a signal, but not pass it */
    bool needs_direct; /* an approximate signal need not meet it */
};

struct workload {
    const char *name;
    const char *operation; /* "load" */
    struct job job;        /* the part that is the same on every machine */
    /* Sets the rest, and returns as workload_make_job() does. NULL if there is no more to set. */
    const char *(*fit)(const struct environment *env, struct job *job);
    const struct expectation *expectations; /* at most one for a signal; ends at a `max` of 0 */
    bool is_compared; /* it also runs under the daemon's plan, as its counts are repeatable */
};

extern const struct workload workloads[];
extern const size_t n_workloads;

/* Fills `job` in and returns NULL, or returns why the workload cannot run there. */
const char *workload_make_job(const struct workload *workload, const struct environment *env,
                              struct job *job);
