/* The sampler's side of the channel. */
#include <errno.h>

#include "base/clock.h"
#include "base/hash.h"
#include "collector/snapshot/wire.h"
#include "exporters/channel.h"
#include "exporters/http/tls.h"
#include "exporters/http/web_bundle.h"
#include "exporters/server.h"

/* A snapshot is served for this many intervals, and this much longer for a busy machine. */
enum {
    FRESH_INTERVALS = 3,
    FRESH_GRACE_S = 5,
};

/* Fresh memory for each sample would cost more than all the rest, so two parcels take turns. The
 * server holds only the last snapshot that it received: with no backlog, the other one is free. */
int server_publish(int channel, struct server_outbox *outbox, const struct snapshot *snapshot) {
    struct parcel *parcel = &outbox->parcels[outbox->next];
    int backlog = channel_backlog(channel);
    if (backlog < 0)
        return backlog;
    if (backlog)
        parcel_done(parcel);

    size_t size = snapshot_encode(snapshot, parcel->data, parcel->capacity);
    if (size > parcel->capacity || size < parcel->capacity / 4) {
        int r = parcel_renew(parcel, size + size / 4);
        if (r < 0)
            return r;
        snapshot_encode(snapshot, parcel->data, parcel->capacity);
    }
    double fresh_s = snapshot->health.interval_seconds * FRESH_INTERVALS + FRESH_GRACE_S;
    uint64_t expires_us = monotonic_us() + (uint64_t)(fresh_s * 1e6);
    int r =
        channel_send(channel, (struct message_header){MESSAGE_SNAPSHOT, size, expires_us}, parcel);
    if (r == 0)
        outbox->next = !outbox->next;
    return r;
}

void server_outbox_done(struct server_outbox *outbox) {
    for (size_t i = 0; i < ARRAY_SIZE(outbox->parcels); i++)
        parcel_done(&outbox->parcels[i]);
}

static int send_bundle(int channel, const struct buffer *bundle) {
    _cleanup_(parcel_done) struct parcel parcel = {0};
    int r = channel_backlog(channel);
    if (r >= 0)
        r = parcel_renew(&parcel, bundle->size);
    if (r < 0)
        return r;
    memcpy(parcel.data, bundle->data, bundle->size);
    return channel_send(channel, (struct message_header){MESSAGE_WEB_CONFIG, bundle->size},
                        &parcel);
}

int server_check_web_config(const char *path, struct problem *problem) {
    _cleanup_(buffer_done) struct buffer bundle = {0};
    _cleanup_(web_config_freep) struct web_config *config = NULL;
    _cleanup_(tls_unrefp) struct tls *tls = NULL;
    int r = web_bundle_read(path, &bundle, problem);
    if (r >= 0)
        r = web_bundle_open(bundle.data, bundle.size, &config, problem);
    return r < 0 ? r : tls_new(config, &tls, problem);
}

int server_publish_web_config(int channel, const char *path, uint64_t *fingerprint,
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
