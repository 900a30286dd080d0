/* Runs the jobs on this machine. They are the load under test, so they bypass the kernel seam. */
#include "cmd/verify/native.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "cmd/verify/loops.h"

#define PLACEMENT_PROBES 64

/* A struct cpuset is laid out as the kernel's masks are. */
static int set_affinity(const struct cpuset *cpus) {
    return syscall(SYS_sched_setaffinity, 0, sizeof(*cpus), cpus) < 0 ? -errno : 0;
}

int native_move_to(int cpu) {
    struct cpuset only = {0};

    cpuset_add(&only, cpu);
    return set_affinity(&only);
}

static size_t memory_size(const struct native *n) {
    switch (n->job.kind) {
    case JOB_TLB_SWEEP:
    case JOB_JUMPS:
        return n->job.size * n->page_size;
    case JOB_COPY:
        return 2 * n->job.size;
    case JOB_TOUCH:
        return TOUCH_BATCH_PAGES * n->page_size;
    default:
        return n->job.size;
    }
}

/* A preference, checked afterwards: binding to a full node would call the OOM killer. */
static int place_memory(struct native *n, struct problem *problem) {
    struct cpuset nodes = {0};

    cpuset_add(&nodes, n->job.node);
    if (syscall(SYS_mbind, n->memory, n->size, MPOL_PREFERRED, &nodes, CPUSET_SIZE, 0) < 0)
        return problem_set(problem, -errno, "cannot ask for memory on NUMA node %d: %m",
                           n->job.node);
    memset(n->memory, 0, n->size);
    for (size_t offset = 0; offset < n->size; offset += n->size / PLACEMENT_PROBES) {
        int node = -1;

        syscall(SYS_get_mempolicy, &node, NULL, 0, n->memory + offset, MPOL_F_NODE | MPOL_F_ADDR);
        if (node != n->job.node)
            return problem_set(problem, -ENOMEM, "NUMA node %d has too little free memory",
                               n->job.node);
    }
    return 0;
}

static int map_memory(struct native *n, struct problem *problem) {
    enum job_kind kind = n->job.kind;
    bool wants_huge_pages = kind == JOB_CHASE || kind == JOB_READ || kind == JOB_COPY;
    int protection = kind == JOB_TLB_SWEEP ? PROT_READ : PROT_READ | PROT_WRITE;
    void *memory = mmap(NULL, n->size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return problem_set(problem, -errno, "cannot map %zu bytes: %m", n->size);
    n->memory = memory;
    /* This fails only on a kernel without huge pages, where there is nothing to choose. */
    madvise(memory, n->size, wants_huge_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return n->job.node >= 0 ? place_memory(n, problem) : 0;
}

static int prepare(struct runner *runner, const struct job *job, struct problem *problem) {
    struct native *n = (struct native *)runner;

    n->job = *job;
    n->size = memory_size(n);
    int r = native_move_to(job->cpu);
    if (r < 0)
        return problem_set(problem, r, "cannot move to CPU %d: %s", job->cpu, strerror(-r));
    r = n->size ? map_memory(n, problem) : 0;
    if (r < 0)
        return r;

    if (job->kind == JOB_CHASE)
        loop_link(n->memory, n->size, n->cursors, job->chains);
    if (job->kind == JOB_READ || job->kind == JOB_COPY)
        memset(n->memory, 1, n->size);
    if (job->kind == JOB_JUMPS) {
        loop_write_jumps(n->memory, job->size, n->page_size);
        if (mprotect(n->memory, n->size, PROT_READ | PROT_EXEC) < 0)
            return problem_set(problem, -errno, "cannot make memory executable: %m");
    }
    return 0;
}

static void release(struct runner *runner) {
    struct native *n = (struct native *)runner;

    if (n->memory)
        munmap(TAKE_PTR(n->memory), n->size);
    set_affinity(&runner->cpus);
}

static double seconds_on(clockid_t clock) {
    struct timespec t;

    clock_gettime(clock, &t);
    return (double)t.tv_sec + (double)t.tv_nsec / NS_PER_S;
}

static int run(struct runner *runner, double *own_share) {
    double wall = seconds_on(CLOCK_MONOTONIC), own = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    int r = native_execute((struct native *)runner);

    own = seconds_on(CLOCK_PROCESS_CPUTIME_ID) - own;
    *own_share = own / (seconds_on(CLOCK_MONOTONIC) - wall);
    return r;
}

static void rest(__attribute__((unused)) struct runner *runner, uint64_t ns) {
    usleep(ns / NS_PER_US);
}

/* The lowest real-time priority. Where that is refused, `own_share` shows what others took. */
static void claim(struct runner *runner, bool claimed) {
    struct native *n = (struct native *)runner;

    if (claimed && sched_getscheduler(0) == SCHED_OTHER)
        n->is_realtime =
            sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){JOB_PRIORITY}) == 0;
    else if (!claimed && TAKE(n->is_realtime, false))
        sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
}

int runner_new_native(struct runner **ret) {
    _cleanup_free_ struct native *n = calloc(1, sizeof(*n));

    if (!n)
        return -ENOMEM;
    n->runner = (struct runner){.prepare = prepare,
                                .release = release,
                                .run = run,
                                .rest = rest,
                                .claim = claim,
                                .new_worker = worker_new_native};
    n->page_size = sysconf(_SC_PAGESIZE);
    if (syscall(SYS_sched_getaffinity, 0, sizeof(n->runner.cpus), &n->runner.cpus) < 0)
        return -errno;
    *ret = &TAKE_PTR(n)->runner;
    return 0;
}
