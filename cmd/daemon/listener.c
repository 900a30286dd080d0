#include "cmd/daemon/listener.h"

#include <fcntl.h>
#include <netdb.h>
#include <systemd/sd-daemon.h>

#include "config/listen_address.h"

DEFINE_CLEANUP(struct addrinfo *, freeaddrinfo)

/* -ENOENT if systemd passed none; -EINVAL unless it is a single stream socket. */
static int take_systemd_socket(struct problem *problem) {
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

static int listen_on(const struct addrinfo *address) {
    _cleanup_close_ int fd =
        socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0)
        return -errno;
    if (address->ai_family == AF_INET6 &&
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int)) < 0)
        return -errno;
    if (bind(fd, address->ai_addr, address->ai_addrlen) < 0 || listen(fd, SOMAXCONN) < 0)
        return -errno;
    return TAKE_FD(fd);
}

/* The first address that this host has, trying those of the family `preferred` first. Any other
 * failure is final: moving on from a taken port would leave two servers under one name. */
static int listen_on_first(const struct addrinfo *list, int preferred) {
    int r = -EADDRNOTAVAIL;
    for (int round = 0; round < 2; round++)
        for (const struct addrinfo *a = list; a; a = a->ai_next) {
            if ((a->ai_family == preferred) != (round == 0))
                continue;
            r = listen_on(a);
            if (r != -EAFNOSUPPORT && r != -EADDRNOTAVAIL)
                return r;
        }
    return r;
}

static const char *remedy(int error) {
    switch (error) {
    case -EADDRINUSE:
        return "stop the program that has the port (ss -ltnp names it), or choose another";
    case -EACCES:
        return "grant CAP_NET_BIND_SERVICE, or choose a port from 1024 up";
    default:
        return "choose an address of this host";
    }
}

static int listen_on_address(const char *address, struct problem *problem) {
    struct listen_address parsed;
    int r = listen_address_parse(address, &parsed, problem);
    if (r < 0)
        return r;

    char port[8];
    snprintf(port, sizeof(port), "%u", parsed.port);
    _cleanup_(freeaddrinfop) struct addrinfo *list = NULL;
    struct addrinfo hints = {.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    r = getaddrinfo(parsed.host[0] ? parsed.host : NULL, port, &hints, &list);
    if (r != 0)
        return problem_set(problem, -EADDRNOTAVAIL,
                           "cannot listen on %s: %s; %s with --web.listen-address", address,
                           gai_strerror(r), remedy(-EADDRNOTAVAIL));

    /* "Every interface" is one dual-stack socket; a name means its IPv4 address, if it has one. */
    r = listen_on_first(list, parsed.host[0] ? AF_INET : AF_INET6);
    if (r < 0)
        return problem_set(problem, r, "cannot listen on %s: %s; %s with --web.listen-address",
                           address, strerror(-r), remedy(r));
    return r;
}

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
    int fd = take_systemd_socket(problem);
    bool from_systemd = fd >= 0;
    if (fd == -ENOENT && address)
        fd = listen_on_address(address, problem);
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
