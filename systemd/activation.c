#include "systemd/activation.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>

int activation_take_socket(struct problem *problem) {
    const int fd = SD_LISTEN_FDS_START;
    int n = sd_listen_fds(true);
    if (n < 0)
        return problem_set(problem, -EINVAL, "cannot take systemd's socket: %s", strerror(-n));
    if (n == 0)
        return problem_set(problem, -ENOENT,
                           "systemd passed no socket; start memstall.socket, or leave out "
                           "--web.systemd-socket");
    if (n > 1)
        return problem_set(problem, -EINVAL,
                           "systemd passed %d sockets; give memstall.socket one ListenStream=, "
                           "after an empty one if that is in a drop-in",
                           n);
    if (sd_is_socket(fd, AF_UNSPEC, SOCK_STREAM, true) <= 0)
        return problem_set(problem, -EINVAL,
                           "what systemd passed is not a listening stream socket; give "
                           "memstall.socket ListenStream= and Accept=no");
    if (fcntl(fd, F_SETFL, O_NONBLOCK) < 0)
        return problem_set(problem, -errno, "cannot take systemd's socket: %s", strerror(errno));
    return fd;
}
