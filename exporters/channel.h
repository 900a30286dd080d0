/* Messages from the sampler to the server, over a non-blocking SOCK_SEQPACKET socket pair. The
 * contents of each are in a memfd, whose descriptor is sent along. So a message of any size goes
 * without blocking, and one that is never looked at is never copied. The server can neither write
 * to that memory nor resize it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum message_kind {
    MESSAGE_SAMPLE = 1,
    MESSAGE_WEB_CONFIG,
};

struct message_header {
    uint64_t kind;
    uint64_t size;       /* of the contents, from the start of the memory */
    uint64_t expires_ns; /* on CLOCK_MONOTONIC: a sample is stale from then on */
};

/* The sampler's view of a message's memory. Zero stands for none. */
struct shared_memory {
    void *data;
    size_t capacity;
    int fd;
};

/* The server's view. */
struct message {
    struct message_header header;
    int fd;           /* -1 in an empty message */
    const void *data; /* NULL until message_map() */
};

#define MESSAGE_EMPTY ((struct message){.fd = -1})

/* Replaces the memfd with a new one. A message already sent keeps the old. */
int shared_memory_renew(struct shared_memory *memory, size_t capacity);
void shared_memory_done(struct shared_memory *memory);

/* 0 if the server has received everything, 1 if not, -EAGAIN if it is several messages behind. */
int channel_backlog(int channel);

int channel_send(int channel, struct message_header header, const struct shared_memory *memory);

/* -EAGAIN if there is no message, -EPIPE once the sampler is gone, -EBADMSG for a malformed one. */
int channel_receive(int channel, struct message *ret);

/* Makes `data` readable until message_done(). */
int message_map(struct message *message);
void message_done(struct message *message);
