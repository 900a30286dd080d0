#include "cmd/daemon/listener.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>

#include "exporters/server.h"
#include "systemd/activation.h"

static void describe(struct listener *l) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof(address);
    char host[96], port[8];
    if (getsockname(l->fd, (struct sockaddr *)&address, &size) < 0 ||
        (address.ss_family != AF_INET && address.ss_family != AF_INET6) ||
        getnameinfo((struct sockaddr *)&address, size, host, sizeof(host), port, sizeof(port),
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        snprintf(l->address, sizeof(l->address), "systemd's socket");
    else
        snprintf(l->address, sizeof(l->address),
                 address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

int listener_open(const char *address, struct listener *ret, struct problem *problem) {
    int fd = activation_take_socket(problem);
    bool from_systemd = fd >= 0;
    if (fd == -ENOENT && address)
        fd = server_listen(address, problem);
    if (fd < 0)
        return fd;
    *ret = (struct listener){.fd = fd, .from_systemd = from_systemd};
    describe(ret);
    return 0;
}

void listener_done(struct listener *l) {
    closep(&l->fd);
    l->fd = -1;
}
