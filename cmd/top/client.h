/* Fetches a daemon's /metrics. */
#pragma once

#include "base/buffer.h"
#include "cmd/top/stream.h"

enum {
    CLIENT_MAX_BODY_MIB = 256,
    CLIENT_MAX_HEAD_BYTES = 16 * 1024,
    CLIENT_TIMEOUT_S = 10,
};

/* All but `url` may be NULL. */
struct client_options {
    const char *url;
    const char *user, *password_file;
    const char *ca_file, *cert_file, *key_file;
};

/* Zero until client_init(). It needs client_done() also after a failure. */
struct client {
    struct url url;
    struct buffer request;
    bool has_password;
    gnutls_certificate_credentials_t credentials;
};

int client_init(struct client *client, const struct client_options *options,
                struct problem *problem);
void client_done(struct client *client);

/* Gives the body of a complete 200 reply. -EAGAIN if the daemon has no fresh sample. */
int client_fetch(const struct client *client, struct waiter waiter, char **ret,
                 struct problem *problem);

struct reply_head {
    unsigned status;
    size_t size;       /* with its blank line */
    ssize_t body_size; /* -1 if it does not say */
};

/* Reads the start of a reply. -EAGAIN if more must come first; -EBADMSG if it is not HTTP. */
int reply_head_parse(const char *text, struct reply_head *ret);
