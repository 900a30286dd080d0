/* Fetches a daemon's /metrics with libcurl, which is loaded only here. */
#pragma once

#include <stdint.h>

#include "base/problem.h"

/* All but `url` may be NULL. */
struct client_options {
    /* An http or https URL, with or without /metrics, or just a host, host:port or :port. */
    const char *url;
    const char *user, *password_file;
    const char *ca_file, *cert_file, *key_file;
};

/* Lets the owner do other work while it waits for poll()'s `events` on `fd`, which may be -1.
 * 0 when it is ready; -ETIMEDOUT at `until_us`, on monotonic_us(); -ECANCELED to give up. */
struct waiter {
    int (*wait)(void *context, int fd, short events, uint64_t until_us);
    void *context;
};

struct client;

/* Connects to nothing yet. -ELIBACC without libcurl. */
int client_new(const struct client_options *options, struct client **ret, struct problem *problem);
void client_free(struct client *client);
DEFINE_CLEANUP(struct client *, client_free)

/* The whole URL, and its host and port for messages. */
const char *client_url(const struct client *client);
const char *client_authority(const struct client *client);

/* Gives the body of a complete 200 reply. -EAGAIN if the daemon has no fresh sample. */
int client_fetch(struct client *client, struct waiter waiter, char **ret, struct problem *problem);
