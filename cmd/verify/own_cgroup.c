/* A signal handler could not remove the cgroup after SIGKILL or a crash. So another process makes
 * it, waits for the owner's socket to close, and removes it. */
#include "cmd/verify/own_cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>

#include "cmd/verify/child.h"

#define REMOVAL_TRIES 1000
#define REMOVAL_PAUSE_US 10000

/* A dying process closes its descriptors a moment before it leaves its cgroup. */
static void remove_when_empty(const char *directory) {
    for (int i = 0; i < REMOVAL_TRIES && rmdir(directory) < 0 && errno == EBUSY; i++)
        usleep(REMOVAL_PAUSE_US);
}

static _Noreturn void run_remover(const char *directory, int fd) {
    sigset_t all;
    char byte;

    /* Ctrl-C and timeout(1) signal the whole process group. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();

    int error = mkdir(directory, 0755) < 0 ? -errno : 0;
    child_send(fd, &error, sizeof(error));
    if (error == 0) {
        child_receive(fd, &byte, sizeof(byte));
        remove_when_empty(directory);
    }
    _exit(EXIT_SUCCESS);
}

static bool is_cgroup_filesystem(const char *path) {
    struct statfs fs;

    return statfs(path, &fs) == 0 &&
           (fs.f_type == CGROUP2_SUPER_MAGIC || fs.f_type == CGROUP_SUPER_MAGIC);
}

/* The time tells apart processes that have the same id in different containers. */
static void choose_name(struct own_cgroup *cgroup, const char *mount) {
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    snprintf(cgroup->path, sizeof(cgroup->path), "/memstall-verify-%d-%ld", getpid(), now.tv_nsec);
    snprintf(cgroup->directory, sizeof(cgroup->directory), "%s%s", mount, cgroup->path);
}

int own_cgroup_make(struct own_cgroup *cgroup, const char *mount, struct problem *problem) {
    if (!is_cgroup_filesystem(mount))
        return problem_set(problem, -ENOTSUP, "cannot make a cgroup in %s: it is no cgroup mount",
                           mount);
    choose_name(cgroup, mount);

    pid_t pid = child_fork(-1, &cgroup->fd);
    if (pid == 0)
        run_remover(cgroup->directory, cgroup->fd);
    cgroup->remover = MAX(pid, 0);

    int r = pid;
    if (pid > 0 && !child_receive(cgroup->fd, &r, sizeof(r)))
        r = -ECHILD;
    if (r < 0)
        return problem_set(problem, r,
                           "cannot make a cgroup in %s: %s; that takes root and a writable mount",
                           mount, strerror(-r));
    return 0;
}

int own_cgroup_add(const struct own_cgroup *cgroup, pid_t pid, struct problem *problem) {
    char path[PATH_MAX], number[16];
    int length = snprintf(number, sizeof(number), "%d", pid);

    snprintf(path, sizeof(path), "%s/cgroup.procs", cgroup->directory);
    _cleanup_close_ int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0 || write(fd, number, length) < 0)
        return problem_set(problem, -errno, "cannot move a process into a new cgroup: %m");
    return 0;
}

void own_cgroup_done(struct own_cgroup *cgroup) {
    if (cgroup->remover == 0)
        return;
    close(cgroup->fd);
    child_reap(cgroup->remover);
    cgroup->remover = 0;
}
