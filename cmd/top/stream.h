/* One outgoing connection, with or without TLS, that has a deadline and never blocks its owner. */
#pragma once

#include <gnutls/gnutls.h>
#include <stdint.h>
#include <sys/types.h>

#include "cmd/top/url.h"

/* Lets the owner do other work while it waits for poll()'s `events` on `fd`, which may be -1.
 * 0 when it is ready; -ETIMEDOUT at `until_us`, on monotonic_us(); -ECANCELED to give up. */
struct waiter {
    int (*wait)(void *context, int fd, short events, uint64_t until_us);
    void *context;
};

/* Start with `fd` -1, `waiter` and `until_us` set, and the rest zero. */
struct stream {
    int fd;
    gnutls_session_t tls;
    struct waiter waiter;
    uint64_t until_us;
};

/* With TLS, checks the server's certificate against `credentials` and the URL's host. */
int stream_open(struct stream *stream, const struct url *url,
                gnutls_certificate_credentials_t credentials, struct problem *problem);
int stream_write(struct stream *stream, const char *data, size_t size);

/* 0 at the end. -EPROTO if TLS fails. */
ssize_t stream_read(struct stream *stream, char *data, size_t size);
void stream_done(struct stream *stream);
