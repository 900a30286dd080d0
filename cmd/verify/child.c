#include "cmd/verify/child.h"

#include <dirent.h>
#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/macros.h"

static void close_all_but(int first, int second) {
    DIR *open_fds = opendir("/proc/self/fd");

    if (!open_fds)
        _exit(EXIT_FAILURE);
    for (const struct dirent *entry; (entry = readdir(open_fds));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);

        if (fd > STDERR_FILENO && fd != first && fd != second && fd != dirfd(open_fds))
            close(fd);
    }
    closedir(open_fds);
}

pid_t child_fork(int kept_fd, int *ret_fd) {
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -errno;
    _cleanup_close_ int parents = ends[0], childs = ends[1];
    pid_t pid = fork();
    if (pid < 0)
        return -errno;
    if (pid > 0) {
        *ret_fd = TAKE_FD(parents);
        return pid;
    }
    close(TAKE_FD(parents));
    close_all_but(childs, kept_fd);
    *ret_fd = TAKE_FD(childs);
    return 0;
}

bool child_send(int fd, const void *message, size_t size) {
    return TEMP_FAILURE_RETRY(send(fd, message, size, MSG_NOSIGNAL)) == (ssize_t)size;
}

bool child_receive(int fd, void *message, size_t size) {
    return TEMP_FAILURE_RETRY(recv(fd, message, size, 0)) == (ssize_t)size;
}

void child_reap(pid_t pid) {
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
}
