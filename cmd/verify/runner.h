/* What executes the workloads. The product runs them on this machine; tests simulate them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cpuset.h"
#include "base/problem.h"
#include "cmd/verify/worker.h"

#define JOB_LINE_BYTES 64
/* Between the nodes of a chase: two lines, since many cores fetch lines in pairs. */
#define JOB_NODE_BYTES 128
#define JOB_MAX_CHAINS 32
#define JOB_PRIORITY 1 /* the lowest of SCHED_FIFO */

/* Each kind's comment says what one operation is. */
enum job_kind {
    JOB_LOOP,      /* eight instructions, of which four load and two store */
    JOB_CHASE,     /* a load that depends on the last one of its chain, all over `size` bytes */
    JOB_HANDOVER,  /* the same, of a line that `other_cpu` has just written */
    JOB_TLB_SWEEP, /* a load from one of `size` small pages, which share a single frame */
    JOB_JUMPS,     /* a jump to one of `size` small pages of code */
    JOB_READ,      /* a load from the next line of `size` bytes */
    JOB_COPY,      /* a line copied, between two buffers of `size` bytes */
    JOB_TOUCH,     /* a write to a fresh page */
    JOB_PING_PONG, /* a byte sent to another thread on the same CPU, and back */
    JOB_HOP,       /* a move to `other_cpu`, and back */
};

struct job {
    enum job_kind kind;
    uint64_t operations; /* in each run; a multiple of whatever the job goes round */
    size_t size;         /* a power of two */
    unsigned chains;     /* JOB_CHASE */
    int cpu, other_cpu;
    int node; /* the NUMA node of its memory, or -1 for any */
};

struct runner {
    struct cpuset cpus; /* those that jobs may use */

    /* Moves to the job's CPU and sets its memory up. release() follows, whatever the result. */
    int (*prepare)(struct runner *runner, const struct job *job, struct problem *problem);
    void (*release)(struct runner *runner);

    /* Does the operations once, and gives the share of that time for which it had the CPU. */
    int (*run)(struct runner *runner, double *own_share);
    void (*rest)(struct runner *runner, uint64_t ns);

    /* Keeps other tasks off the CPU, as far as it can, or lets them back. */
    void (*claim)(struct runner *runner, bool claimed);

    /* Hands the prepared job to a worker, in a new cgroup of the hierarchy at `mount`. */
    int (*new_worker)(struct runner *runner, const char *mount, struct worker **ret,
                      struct problem *problem);
};

/* The runner for this machine; free it with free(). */
int runner_new_native(struct runner **ret);
