/* Child processes that talk to their parent over a socket. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* As fork(), but a negative errno on failure. Each side gets its end of the socket in `ret_fd`.
 * The child keeps only that, the standard streams and, unless it is -1, `kept_fd`: a copy of a
 * counter's descriptor would keep the counter on the PMU after the parent had closed it. */
pid_t child_fork(int kept_fd, int *ret_fd);

/* Send or receive one whole message. False if the other side has gone. */
bool child_send(int fd, const void *message, size_t size);
bool child_receive(int fd, void *message, size_t size);

void child_reap(pid_t pid);
