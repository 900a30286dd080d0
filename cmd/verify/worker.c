/* The worker is a fork of this process, so it runs the job on the same CPU and over the same
 * physical memory as when each event was counted alone. */
#include "cmd/verify/worker.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

#include "cmd/verify/child.h"
#include "cmd/verify/own_cgroup.h"
#include "cmd/verify/runner.h"

/* One above the worker's, so that the sampler can interrupt it to rotate the groups. */
#define SAMPLER_PRIORITY (JOB_PRIORITY + 1)

struct native_worker {
    struct worker worker;
    struct own_cgroup cgroup;
    pid_t pid;
    int fd;
    bool raised_priority; /* of this process, the sampler */
};

struct work_order {
    unsigned runs;
    int is_realtime;
};

struct work_result {
    int64_t error;
    double own_share;
};

static struct work_result carry_out(struct runner *runner, const struct work_order *order) {
    struct work_result result = {0};

    runner->claim(runner, order->is_realtime);
    for (unsigned i = 0; i < order->runs && result.error == 0; i++) {
        double own_share = 0;

        result.error = runner->run(runner, &own_share);
        result.own_share += own_share / order->runs;
    }
    runner->claim(runner, false);
    return result;
}

/* If the parent died before the prctl(), the closed socket ends the loop. */
static _Noreturn void run_worker(struct runner *runner, int fd) {
    struct work_order order;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (child_receive(fd, &order, sizeof(order))) {
        struct work_result result = carry_out(runner, &order);

        child_send(fd, &result, sizeof(result));
    }
    _exit(EXIT_SUCCESS);
}

/* Says whether the sampler now outranks a worker with real-time priority. */
static bool raise_priority(struct native_worker *w) {
    struct sched_param param = {SAMPLER_PRIORITY};

    if (sched_getscheduler(0) == SCHED_OTHER)
        w->raised_priority = sched_setscheduler(0, SCHED_FIFO, &param) == 0;
    return sched_getparam(0, &param) == 0 && param.sched_priority >= SAMPLER_PRIORITY;
}

static void restore_priority(struct native_worker *w) {
    if (w->raised_priority)
        sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0});
    w->raised_priority = false;
}

static int start_runs(struct worker *worker, unsigned runs) {
    struct native_worker *w = (struct native_worker *)worker;
    struct work_order order = {runs, raise_priority(w)};

    return child_send(w->fd, &order, sizeof(order)) ? 0 : -ESRCH;
}

static int wait_for_runs(struct worker *worker, uint64_t ns, double *own_share) {
    struct native_worker *w = (struct native_worker *)worker;
    struct timespec timeout = {(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
    struct work_result result;

    int r = ppoll(&(struct pollfd){w->fd, POLLIN}, 1, &timeout, NULL);
    if (r <= 0)
        return r == 0 || errno == EINTR ? 0 : -errno;
    restore_priority(w);
    if (!child_receive(w->fd, &result, sizeof(result)))
        return -ESRCH;
    if (result.error < 0)
        return (int)result.error;
    *own_share = result.own_share;
    return 1;
}

static void free_worker(struct worker *worker) {
    struct native_worker *w = (struct native_worker *)worker;

    restore_priority(w);
    if (w->pid > 0) {
        kill(w->pid, SIGKILL);
        child_reap(w->pid);
        close(w->fd);
    }
    own_cgroup_done(&w->cgroup);
    free(w);
}

/* A new cgroup may refuse a real-time process, and its cpuset may reset the affinity. */
static int move_to_cgroup(struct native_worker *w, struct problem *problem) {
    struct cpuset cpus = {0};

    sched_getaffinity(0, sizeof(cpus.words), (cpu_set_t *)cpus.words);
    sched_setscheduler(w->pid, SCHED_OTHER, &(struct sched_param){0});
    int r = own_cgroup_add(&w->cgroup, w->pid, problem);
    if (r < 0)
        return r;
    if (sched_setaffinity(w->pid, sizeof(cpus.words), (cpu_set_t *)cpus.words) < 0)
        return problem_set(problem, -errno, "a new cgroup may not use the chosen CPU: %m");
    return 0;
}

int worker_new_native(struct runner *runner, const char *mount, struct worker **ret,
                      struct problem *problem) {
    struct native_worker *w = calloc(1, sizeof(*w));

    if (!w)
        return problem_set(problem, -ENOMEM, "out of memory");
    w->worker = (struct worker){w->cgroup.path, start_runs, wait_for_runs, free_worker};
    _cleanup_(worker_freep) struct worker *worker = &w->worker;
    int r = own_cgroup_make(&w->cgroup, mount, problem);
    if (r < 0)
        return r;

    w->pid = child_fork(w->cgroup.fd, &w->fd);
    if (w->pid == 0)
        run_worker(runner, w->fd);
    if (w->pid < 0)
        return problem_set(problem, w->pid, "cannot start a process: %s", strerror(-w->pid));
    r = move_to_cgroup(w, problem);
    if (r < 0)
        return r;
    *ret = TAKE_PTR(worker);
    return 0;
}
