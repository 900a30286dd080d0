/* The listening socket: systemd's if it passed one, else on the flag's address, else the file's.
 * The sampler opens it, since the server may not bind a privileged port. */
#pragma once

#include "base/problem.h"

struct listener {
    int fd;
    bool from_systemd;
    char address[128]; /* as bound, so with the port that the kernel chose for port 0 */
};

/* Takes systemd's socket. Without one it binds `address`, or fails if that is NULL. */
int listener_open(const char *address, struct listener *ret, struct problem *problem);
void listener_done(struct listener *listener);
