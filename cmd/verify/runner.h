/* What runs the workloads: this machine in the product, and a simulated one in tests. */
#pragma once

#include "base/cpuset.h"
#include "base/problem.h"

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

/* A workload, sized and placed for one machine. */
struct job {
    enum job_kind kind;
    uint64_t operations; /* in one pass; a multiple of whatever the job goes round */
    size_t size;         /* a power of two */
    unsigned chains;     /* JOB_CHASE */
    int cpu, other_cpu;
    int node; /* the NUMA node of its memory, or -1 for any */
};

/* A second process that runs the job in a cgroup of its own, so that the first is free to run the
 * collector. */
struct worker {
    const char *cgroup; /* its path in the hierarchy */

    /* Begins that many passes of the job. */
    int (*start)(struct worker *worker, unsigned passes);
    /* Waits for them for at most `ns`. Returns 0 if they are still going. Returns 1 if they are
     * done, with the share of the time for which the worker had the CPU. */
    int (*wait)(struct worker *worker, uint64_t ns, double *cpu_share);
    /* Ends the process, and removes the cgroup. */
    void (*free)(struct worker *worker);
};

static inline void worker_free(struct worker *worker) {
    worker->free(worker);
}
DEFINE_CLEANUP(struct worker *, worker_free)

struct runner {
    struct cpuset cpus; /* those that jobs may use */

    /* Moves to the job's CPU and sets its memory up. release() follows, whatever the result. */
    int (*prepare)(struct runner *runner, const struct job *job, struct problem *problem);
    void (*release)(struct runner *runner);

    /* Does one pass of the job, and gives the share of that time for which it had the CPU. */
    int (*run)(struct runner *runner, double *cpu_share);
    void (*sleep)(struct runner *runner, uint64_t ns);

    /* Takes a real-time priority, to keep other tasks off the CPU, or with 0 gives it up. Returns
     * whether the process now has at least that priority. */
    bool (*set_priority)(struct runner *runner, int priority);

    /* Hands the prepared job to a worker, in a new cgroup of the hierarchy at `mount`. */
    int (*new_worker)(struct runner *runner, const char *mount, struct worker **ret,
                      struct problem *problem);
};

/* The runner for this machine. Its jobs are the load under test, so they bypass the kernel seam.
 * Free it with free(). */
int runner_new_native(struct runner **ret);

/* Its `new_worker`. The worker is a fork of this process, so it runs the job on the same CPU and
 * over the same physical memory as when each signal was counted alone. */
int worker_new_native(struct runner *runner, const char *mount, struct worker **ret,
                      struct problem *problem);
