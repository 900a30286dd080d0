/* The worker on this machine, and the process that removes its cgroup. */
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "cmd/verify/runner.h"

/* One above the worker's, so that the collector can interrupt it to rotate the groups. */
#define COLLECTOR_PRIORITY (JOB_PRIORITY + 1)
#define REMOVAL_TRIES 1000
#define REMOVAL_PAUSE_US 10000

/* A child process that talks to its parent over a socket. */
struct child {
    pid_t pid; /* 0 if there is no child, and in the child itself */
    int fd;    /* this process's end */
};

struct native_worker {
    struct worker worker;
    struct runner *runner;
    char cgroup[64];          /* in the hierarchy: "/memstall-verify-..." */
    char directory[PATH_MAX]; /* in the filesystem */
    struct child process, remover;
};

struct worker_request {
    unsigned passes;
    int priority;
};

struct worker_reply {
    int64_t error;
    double cpu_share;
};

static void close_all_but(int first, int second) {
    int last = MAX(MAX(first, second), STDERR_FILENO);

    for (int fd = STDERR_FILENO + 1; fd < last; fd++)
        if (fd != first && fd != second)
            close(fd);
    closefrom(last + 1);
}

/* Fills `ret` in both processes. The child keeps only its socket, the standard streams and, unless
 * it is -1, `kept_fd`: a copy of a counter's descriptor would keep the counter on the PMU after the
 * parent had closed it. */
static int child_fork(int kept_fd, struct child *ret) {
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -errno;
    _cleanup_close_ int parents = ends[0], childs = ends[1];
    pid_t pid = fork();
    if (pid < 0)
        return -errno;
    if (pid == 0) {
        close(TAKE_FD(parents));
        close_all_but(childs, kept_fd);
    }
    *ret = (struct child){pid, pid == 0 ? TAKE_FD(childs) : TAKE_FD(parents)};
    return 0;
}

/* These take one whole message, and return false if the other side has gone. */
static bool child_send(const struct child *child, const void *message, size_t size) {
    return TEMP_FAILURE_RETRY(send(child->fd, message, size, MSG_NOSIGNAL)) == (ssize_t)size;
}

static bool child_receive(const struct child *child, void *message, size_t size) {
    return TEMP_FAILURE_RETRY(recv(child->fd, message, size, 0)) == (ssize_t)size;
}

static void child_done(const struct child *child) {
    if (child->pid == 0)
        return;
    close(child->fd);
    TEMP_FAILURE_RETRY(waitpid(child->pid, NULL, 0));
}

/* A handler could not remove the cgroup after SIGKILL or a crash. So a third process makes it, and
 * removes it when both the parent and the worker have closed its socket. */
static _Noreturn void run_remover(const struct child *self, const char *directory) {
    sigset_t all;
    char byte;

    /* Ctrl-C and timeout(1) reach the whole process group. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();

    int error = mkdir(directory, 0755) < 0 ? -errno : 0;
    child_send(self, &error, sizeof(error));
    if (error < 0)
        _exit(EXIT_SUCCESS);
    child_receive(self, &byte, sizeof(byte));
    /* A dying process closes its descriptors a moment before it leaves its cgroup. */
    for (int i = 0; i < REMOVAL_TRIES && rmdir(directory) < 0 && errno == EBUSY; i++)
        usleep(REMOVAL_PAUSE_US);
    _exit(EXIT_SUCCESS);
}

static int make_cgroup(struct native_worker *w, const char *mount, struct problem *problem) {
    struct statfs fs;

    if (statfs(mount, &fs) < 0 ||
        (fs.f_type != CGROUP2_SUPER_MAGIC && fs.f_type != CGROUP_SUPER_MAGIC))
        return problem_set(problem, -ENOTSUP, "cannot make a cgroup in %s: it is no cgroup mount",
                           mount);
    /* The time tells apart processes that have the same id in different containers. */
    snprintf(w->cgroup, sizeof(w->cgroup), "/memstall-verify-%d-%llu", getpid(),
             monotonic_ns() % NS_PER_S);
    snprintf(w->directory, sizeof(w->directory), "%s%s", mount, w->cgroup);

    int r = child_fork(-1, &w->remover);
    if (r >= 0 && w->remover.pid == 0)
        run_remover(&w->remover, w->directory);
    if (r >= 0 && !child_receive(&w->remover, &r, sizeof(r)))
        r = -ECHILD;
    if (r < 0)
        return problem_set(problem, r,
                           "cannot make a cgroup in %s: %s; that takes root and a writable mount",
                           mount, strerror(-r));
    return 0;
}

/* A new cgroup may refuse a real-time process, and its cpuset may reset the affinity. */
static int move_to_cgroup(const struct native_worker *w, struct problem *problem) {
    struct cpuset cpus = {0};
    char path[PATH_MAX];

    sched_getaffinity(0, sizeof(cpus.words), (cpu_set_t *)cpus.words);
    sched_setscheduler(w->process.pid, SCHED_OTHER, &(struct sched_param){0});
    snprintf(path, sizeof(path), "%s/cgroup.procs", w->directory);
    _cleanup_close_ int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0 || dprintf(fd, "%d", w->process.pid) < 0)
        return problem_set(problem, -errno, "cannot move a process into a new cgroup: %m");
    if (sched_setaffinity(w->process.pid, sizeof(cpus.words), (cpu_set_t *)cpus.words) < 0)
        return problem_set(problem, -errno, "a new cgroup may not use the chosen CPU: %m");
    return 0;
}

static struct worker_reply run_passes(struct runner *runner, const struct worker_request *request) {
    struct worker_reply reply = {0};

    runner->set_priority(runner, request->priority);
    for (unsigned i = 0; i < request->passes && reply.error == 0; i++) {
        double cpu_share = 0;

        reply.error = runner->run(runner, &cpu_share);
        reply.cpu_share += cpu_share / request->passes;
    }
    runner->set_priority(runner, 0);
    return reply;
}

/* If the parent died before the prctl(), the closed socket ends the loop. */
static _Noreturn void run_worker(const struct child *self, struct runner *runner) {
    struct worker_request request;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (child_receive(self, &request, sizeof(request))) {
        struct worker_reply reply = run_passes(runner, &request);

        child_send(self, &reply, sizeof(reply));
    }
    _exit(EXIT_SUCCESS);
}

/* The worker takes real-time priority only if this process can preempt it then. */
static int start_passes(struct worker *worker, unsigned passes) {
    struct native_worker *w = (struct native_worker *)worker;
    bool can_preempt = w->runner->set_priority(w->runner, COLLECTOR_PRIORITY);
    struct worker_request request = {passes, can_preempt ? JOB_PRIORITY : 0};

    return child_send(&w->process, &request, sizeof(request)) ? 0 : -ESRCH;
}

static int wait_for_passes(struct worker *worker, uint64_t ns, double *cpu_share) {
    struct native_worker *w = (struct native_worker *)worker;
    struct timespec timeout = {(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
    struct worker_reply reply;

    int r = ppoll(&(struct pollfd){w->process.fd, POLLIN}, 1, &timeout, NULL);
    if (r <= 0)
        return r == 0 || errno == EINTR ? 0 : -errno;
    w->runner->set_priority(w->runner, 0);
    if (!child_receive(&w->process, &reply, sizeof(reply)))
        return -ESRCH;
    *cpu_share = reply.cpu_share;
    return reply.error < 0 ? (int)reply.error : 1;
}

/* Returns when the cgroup has been removed. */
static void free_worker(struct worker *worker) {
    struct native_worker *w = (struct native_worker *)worker;

    w->runner->set_priority(w->runner, 0);
    if (w->process.pid > 0)
        kill(w->process.pid, SIGKILL);
    child_done(&w->process);
    child_done(&w->remover);
    free(w);
}

int worker_new_native(struct runner *runner, const char *mount, struct worker **ret,
                      struct problem *problem) {
    struct native_worker *w = calloc(1, sizeof(*w));

    if (!w)
        return problem_set(problem, -ENOMEM, "out of memory");
    w->worker = (struct worker){w->cgroup, start_passes, wait_for_passes, free_worker};
    w->runner = runner;
    _cleanup_(worker_freep) struct worker *worker = &w->worker;
    int r = make_cgroup(w, mount, problem);
    if (r < 0)
        return r;

    r = child_fork(w->remover.fd, &w->process);
    if (r < 0)
        return problem_set(problem, r, "cannot start a process: %s", strerror(-r));
    if (w->process.pid == 0)
        run_worker(&w->process, runner);
    r = move_to_cgroup(w, problem);
    if (r < 0)
        return r;
    *ret = TAKE_PTR(worker);
    return 0;
}
