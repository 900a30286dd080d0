#include "cmd/daemon/publisher.h"

#include "base/clock.h"
#include "base/hash.h"
#include "exporters/channel.h"
#include "exporters/http/web_bundle.h"

/* A sample is served for this many intervals, and this much longer for a busy machine. */
#define FRESH_INTERVALS 3
#define FRESH_GRACE_NS (5 * NS_PER_S)

/* New memory for each sample would cost more than all the rest, so two buffers alternate. */
struct publisher {
    struct shared_memory buffers[2];
    bool next;
};

struct publisher *publisher_new(void) {
    return calloc(1, sizeof(struct publisher));
}

void publisher_free(struct publisher *p) {
    for (size_t i = 0; p && i < ARRAY_SIZE(p->buffers); i++)
        shared_memory_done(&p->buffers[i]);
    free(p);
}

int publisher_send_sample(struct publisher *p, int channel, const struct metrics *sample,
                          uint64_t interval_ns) {
    struct shared_memory *memory = &p->buffers[p->next];
    size_t size = metrics_encoded_size(sample);
    int backlog = channel_backlog(channel);
    if (backlog < 0)
        return backlog;
    /* The server holds only the last sample that it received. So this buffer is free, unless the
     * server has yet to receive the other one. */
    if (backlog || size > memory->capacity || size < memory->capacity / 4) {
        int r = shared_memory_renew(memory, size + size / 4);
        if (r < 0)
            return r;
    }
    metrics_encode(sample, memory->data);
    uint64_t expires_ns = monotonic_ns() + FRESH_INTERVALS * interval_ns + FRESH_GRACE_NS;
    int r =
        channel_send(channel, (struct message_header){MESSAGE_SAMPLE, size, expires_ns}, memory);
    if (r == 0)
        p->next = !p->next;
    return r;
}

static int send_bundle(int channel, const struct buffer *bundle) {
    _cleanup_(shared_memory_done) struct shared_memory memory = {0};
    int r = channel_backlog(channel);
    if (r >= 0)
        r = shared_memory_renew(&memory, bundle->size);
    if (r < 0)
        return r;
    memcpy(memory.data, bundle->data, bundle->size);
    return channel_send(channel, (struct message_header){MESSAGE_WEB_CONFIG, bundle->size},
                        &memory);
}

int publisher_send_web_config(int channel, const char *path, uint64_t *fingerprint,
                              struct problem *problem) {
    _cleanup_(buffer_done) struct buffer bundle = {0};
    int r = web_bundle_read(path, &bundle, problem);
    if (r < 0)
        return r;
    uint64_t current = hash_bytes(HASH_START, bundle.data, bundle.size) | 1;
    if (current == *fingerprint)
        return 0;
    r = send_bundle(channel, &bundle);
    if (r < 0)
        return problem_set(problem, r, "cannot hand %s to the server: %s", path, strerror(-r));
    *fingerprint = current;
    return 0;
}
