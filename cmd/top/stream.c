#include "cmd/top/stream.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

DEFINE_CLEANUP(struct addrinfo *, freeaddrinfo)

static int await(const struct stream *s, short events) {
    return s->waiter.wait(s->waiter.context, s->fd, events, s->until_us);
}

static int await_tls(const struct stream *s) {
    return await(s, gnutls_record_get_direction(s->tls) ? POLLOUT : POLLIN);
}

static int connect_to(struct stream *s, const struct addrinfo *address) {
    closep(&s->fd);
    s->fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (s->fd < 0 ||
        (connect(s->fd, address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS))
        return -errno;
    int error = 0, r = await(s, POLLOUT);
    if (r == 0 && getsockopt(s->fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof(error)}) < 0)
        return -errno;
    return r < 0 ? r : -error;
}

static int open_socket(struct stream *s, const struct url *url, struct problem *problem) {
    _cleanup_(freeaddrinfop) struct addrinfo *addresses = NULL;
    char port[8];
    snprintf(port, sizeof(port), "%u", url->address.port);
    int code = getaddrinfo(url->address.host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM},
                           &addresses);
    if (code != 0)
        return problem_set(problem, -EHOSTUNREACH, "cannot resolve %s: %s", url->address.host,
                           gai_strerror(code));
    int r = -EHOSTUNREACH;
    for (const struct addrinfo *a = addresses; a && r < 0 && r != -ECANCELED; a = a->ai_next)
        r = connect_to(s, a);
    if (r < 0)
        return problem_set(problem, r, "cannot connect to %s: %s; start memstall, or give --url",
                           url->authority, strerror(-r));
    return 0;
}

static int fail_handshake(const struct stream *s, const struct url *url, int code,
                          struct problem *problem) {
    gnutls_datum_t why;
    if (code != GNUTLS_E_CERTIFICATE_VERIFICATION_ERROR ||
        gnutls_certificate_verification_status_print(gnutls_session_get_verify_cert_status(s->tls),
                                                     GNUTLS_CRT_X509, &why, 0) < 0)
        return problem_set(problem, -EPROTO,
                           "no TLS session with %s: %s Use http:// if it has no TLS, or "
                           "--cert-file if it asks for a certificate",
                           url->authority, gnutls_strerror(code));
    problem_set(problem, 0, "%s: %sUse the name on the certificate, and --ca-file for a private CA",
                url->authority, why.data);
    gnutls_free(why.data);
    return -EKEYREJECTED;
}

static int start_tls(struct stream *s, const struct url *url,
                     gnutls_certificate_credentials_t credentials, struct problem *problem) {
    const char *host = url->address.host;
    bool is_address = strchr(host, ':') || !host[strspn(host, "0123456789.")];
    gnutls_session_t session;
    if (gnutls_init(&session, GNUTLS_CLIENT | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL) < 0)
        return problem_set(problem, -ENOMEM, "out of memory");
    s->tls = session;
    int code = gnutls_set_default_priority(session);
    if (code == 0)
        code = gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials);
    if (code == 0 && !is_address)
        code = gnutls_server_name_set(session, GNUTLS_NAME_DNS, host, strlen(host));
    if (code < 0)
        return fail_handshake(s, url, code, problem);
    gnutls_session_set_verify_cert(session, host, 0);
    gnutls_transport_set_int(session, s->fd);

    while ((code = gnutls_handshake(session)) < 0 && !gnutls_error_is_fatal(code)) {
        int r = await_tls(s);
        if (r < 0)
            return problem_set(problem, r,
                               "no TLS session with %s: %s; use http:// if it has no TLS",
                               url->authority, strerror(-r));
    }
    return code < 0 ? fail_handshake(s, url, code, problem) : 0;
}

int stream_open(struct stream *s, const struct url *url,
                gnutls_certificate_credentials_t credentials, struct problem *problem) {
    int r = open_socket(s, url, problem);
    return r < 0 || !url->tls ? r : start_tls(s, url, credentials, problem);
}

/* Turns the result of a read or write into a count or a negative errno. */
static ssize_t outcome(const struct stream *s, ssize_t n) {
    if (n >= 0 || !s->tls)
        return n < 0 ? -errno : n;
    if (n == GNUTLS_E_PREMATURE_TERMINATION) /* the reader notices if anything is missing */
        return 0;
    return gnutls_error_is_fatal((int)n) ? -EPROTO : -EAGAIN;
}

int stream_write(struct stream *s, const char *data, size_t size) {
    while (size > 0) {
        ssize_t n = outcome(s, s->tls ? gnutls_record_send(s->tls, data, size)
                                      : send(s->fd, data, size, MSG_NOSIGNAL));
        if (n == -EAGAIN)
            n = await(s, POLLOUT);
        if (n < 0)
            return (int)n;
        data += n;
        size -= (size_t)n;
    }
    return 0;
}

ssize_t stream_read(struct stream *s, char *data, size_t size) {
    for (;;) {
        /* Waiting first keeps the deadline and the owner's keys in force during a flood. */
        int r = s->tls && gnutls_record_check_pending(s->tls) ? 0 : await(s, POLLIN);
        if (r < 0)
            return r;
        ssize_t n = outcome(s, s->tls ? gnutls_record_recv(s->tls, data, size)
                                      : recv(s->fd, data, size, 0));
        if (n != -EAGAIN)
            return n;
    }
}

void stream_done(struct stream *s) {
    if (s->tls)
        gnutls_deinit(s->tls);
    closep(&s->fd);
}
