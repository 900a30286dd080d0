/* Messages from the sampler to the server. The contents of each lie in shared memory, whose
 * descriptor is sent along: so a message of any size goes without blocking, and one that is never
 * looked at is never copied. The server can neither write to that memory nor resize it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum message_kind {
    MESSAGE_SNAPSHOT = 1,
    MESSAGE_WEB_CONFIG,
};

struct message_header {
    uint64_t kind;
    uint64_t size;       /* of the contents, from the start of the memory */
    uint64_t expires_us; /* on CLOCK_MONOTONIC: a snapshot is stale from then on */
};

/* The sampler's view of a message's memory. Zero stands for none. */
struct parcel {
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

/* Gives `parcel` new memory. A message already sent keeps the old. */
int parcel_renew(struct parcel *parcel, size_t capacity);
void parcel_done(struct parcel *parcel);

/* 0 if the server has received everything, 1 if not, -EAGAIN if it is several messages behind. */
int channel_backlog(int channel);

int channel_send(int channel, struct message_header header, const struct parcel *parcel);

/* -EAGAIN if there is no message, -EPIPE once the sampler is gone, -EBADMSG for a malformed one. */
int channel_receive(int channel, struct message *ret);

/* Makes `data` readable until message_done(). */
int message_map(struct message *message);
void message_done(struct message *message);
