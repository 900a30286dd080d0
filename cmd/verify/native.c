/* The runner for this machine. */
#include <linux/mempolicy.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "cmd/verify/loops.h"
#include "cmd/verify/runner.h"

#define PLACEMENT_PROBES 64
#define TOUCH_BATCH_PAGES 1024

struct native_runner {
    struct runner runner;
    struct job job;
    char *memory;
    size_t size;
    void *cursors[JOB_MAX_CHAINS];
    bool is_realtime;
};

/* A struct cpuset is laid out as the kernel's masks are. */
static int set_affinity(const struct cpuset *cpus) {
    return syscall(SYS_sched_setaffinity, 0, sizeof(*cpus), cpus) < 0 ? -errno : 0;
}

static int move_to(int cpu) {
    struct cpuset only = {0};

    cpuset_add(&only, cpu);
    return set_affinity(&only);
}

static size_t memory_size(const struct native_runner *n) {
    switch (n->job.kind) {
    case JOB_TLB_SWEEP:
    case JOB_JUMPS:
        return n->job.size * getpagesize();
    case JOB_COPY:
        return 2 * n->job.size;
    case JOB_TOUCH:
        return TOUCH_BATCH_PAGES * getpagesize();
    default:
        return n->job.size;
    }
}

/* A preference, checked afterwards: binding to a full node would call the OOM killer. */
static int place_memory(struct native_runner *n, struct problem *problem) {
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

static int map_memory(struct native_runner *n, struct problem *problem) {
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
    struct native_runner *n = (struct native_runner *)runner;

    n->job = *job;
    n->size = memory_size(n);
    int r = move_to(job->cpu);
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
        loop_write_jumps(n->memory, job->size, getpagesize());
        if (mprotect(n->memory, n->size, PROT_READ | PROT_EXEC) < 0)
            return problem_set(problem, -errno, "cannot make memory executable: %m");
    }
    return 0;
}

static void release(struct runner *runner) {
    struct native_runner *n = (struct native_runner *)runner;

    if (n->memory)
        munmap(TAKE_PTR(n->memory), n->size);
    set_affinity(&runner->cpus);
}

static int touch_pages(struct native_runner *n) {
    for (uint64_t done = 0; done < n->job.operations; done += TOUCH_BATCH_PAGES) {
        for (size_t offset = 0; offset < n->size; offset += getpagesize())
            *(volatile char *)(n->memory + offset) = 1;
        if (madvise(n->memory, n->size, MADV_DONTNEED) < 0)
            return -errno;
    }
    return 0;
}

static void *echo(void *argument) {
    int fd = *(const int *)argument;
    char byte;

    while (read(fd, &byte, 1) == 1 && write(fd, &byte, 1) == 1)
        continue;
    return NULL;
}

static int ping_pong(uint64_t rounds) {
    pthread_t thread;
    int ends[2];
    char byte = 0;

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -errno;
    _cleanup_close_ int ours = ends[0], theirs = ends[1];
    int r = -pthread_create(&thread, NULL, echo, &theirs);
    if (r < 0)
        return r;
    for (uint64_t i = 0; i < rounds && r == 0; i++)
        if (write(ours, &byte, 1) != 1 || read(ours, &byte, 1) != 1)
            r = -EIO;
    shutdown(ours, SHUT_WR);
    pthread_join(thread, NULL);
    return r;
}

/* JOB_HOP, and JOB_HANDOVER, which writes its ring over there and follows it back here. */
static int hop(struct native_runner *n) {
    uint64_t step = n->size ? n->size / JOB_NODE_BYTES : 1;

    for (uint64_t done = 0; done < n->job.operations; done += step) {
        int r = move_to(n->job.other_cpu);
        if (r < 0)
            return r;
        if (n->size)
            loop_link(n->memory, n->size, n->cursors, 1);
        r = move_to(n->job.cpu);
        if (r < 0)
            return r;
        if (n->size)
            loop_chase(n->cursors, 1, step);
    }
    return 0;
}

static int run_pass(struct native_runner *n) {
    const struct job *job = &n->job;

    switch (job->kind) {
    case JOB_LOOP:
        loop_counted(job->operations);
        break;
    case JOB_CHASE:
        loop_chase(n->cursors, job->chains, job->operations);
        break;
    case JOB_TLB_SWEEP:
        loop_sweep(n->memory, job->size, getpagesize(), job->operations);
        break;
    case JOB_JUMPS:
        for (uint64_t done = 0; done < job->operations; done += job->size)
            ((void (*)(void))n->memory)();
        break;
    case JOB_READ:
        for (uint64_t done = 0; done < job->operations; done += job->size / JOB_LINE_BYTES)
            loop_read(n->memory, job->size);
        break;
    case JOB_COPY:
        for (uint64_t done = 0; done < job->operations; done += job->size / JOB_LINE_BYTES)
            loop_copy(n->memory + job->size, n->memory, job->size);
        break;
    case JOB_TOUCH:
        return touch_pages(n);
    case JOB_PING_PONG:
        return ping_pong(job->operations);
    case JOB_HANDOVER:
    case JOB_HOP:
        return hop(n);
    }
    return 0;
}

static int run(struct runner *runner, double *cpu_share) {
    uint64_t wall_ns = monotonic_ns(), cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    int r = run_pass((struct native_runner *)runner);

    cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_ns;
    *cpu_share = (double)cpu_ns / (double)(monotonic_ns() - wall_ns);
    return r;
}

static void sleep_for(UNUSED struct runner *runner, uint64_t ns) {
    usleep(ns / NS_PER_US);
}

/* A process that was started with another policy keeps it. */
static bool set_priority(struct runner *runner, int priority) {
    struct native_runner *n = (struct native_runner *)runner;
    struct sched_param param = {priority};

    if (priority > 0 && sched_getscheduler(0) == SCHED_OTHER)
        n->is_realtime = sched_setscheduler(0, SCHED_FIFO, &param) == 0;
    else if (priority == 0 && n->is_realtime)
        n->is_realtime = sched_setscheduler(0, SCHED_OTHER, &param) < 0;
    return sched_getparam(0, &param) == 0 && param.sched_priority >= priority;
}

int runner_new_native(struct runner **ret) {
    _cleanup_free_ struct native_runner *n = calloc(1, sizeof(*n));

    if (!n)
        return -ENOMEM;
    n->runner = (struct runner){.prepare = prepare,
                                .release = release,
                                .run = run,
                                .sleep = sleep_for,
                                .set_priority = set_priority,
                                .new_worker = worker_new_native};
    if (syscall(SYS_sched_getaffinity, 0, sizeof(n->runner.cpus), &n->runner.cpus) < 0)
        return -errno;
    *ret = &TAKE_PTR(n)->runner;
    return 0;
}
