/* Messages from the sampler to the server. The contents of each travel in a sealed memfd, so a
 * message of any size is sent without blocking, and one that is never looked at is never copied. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum message_kind {
    MESSAGE_SNAPSHOT = 1,
    MESSAGE_WEB_CONFIG,
};

struct message_header {
    uint64_t kind;
    uint64_t expires_us; /* on CLOCK_MONOTONIC: a snapshot is stale from then on */
};

struct message {
    struct message_header header;
    int fd;           /* -1 in an empty message */
    const void *data; /* NULL until message_map() */
    size_t size;
};

#define MESSAGE_EMPTY ((struct message){.fd = -1})

/* -EAGAIN if the server has left several messages unread. */
int channel_send(int channel, struct message_header header, const void *data, size_t size);

/* -EAGAIN if there is no message, -EPIPE once the sampler is gone, -EBADMSG for a malformed one. */
int channel_receive(int channel, struct message *ret);

/* Makes `data` readable until message_done(). */
int message_map(struct message *message);
void message_done(struct message *message);

/* The clock of `expires_us`. */
uint64_t monotonic_us(void);
