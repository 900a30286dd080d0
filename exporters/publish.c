/* The sampler's side of the channel. */
#include <errno.h>

#include "collector/snapshot/wire.h"
#include "exporters/channel.h"
#include "exporters/hash.h"
#include "exporters/server.h"
#include "exporters/tls.h"
#include "exporters/web_bundle.h"

/* A snapshot is served for this many intervals, and this much longer for a busy machine. */
enum {
    FRESH_INTERVALS = 3,
    FRESH_GRACE_S = 5,
};

int server_publish(int channel, const struct snapshot *snapshot) {
    _cleanup_(buffer_done) struct buffer wire = {0};
    int r = snapshot_encode(snapshot, &wire);
    if (r < 0)
        return r;
    double fresh_s = snapshot->health.interval_seconds * FRESH_INTERVALS + FRESH_GRACE_S;
    struct message_header header = {MESSAGE_SNAPSHOT, monotonic_us() + (uint64_t)(fresh_s * 1e6)};
    return channel_send(channel, header, wire.data, wire.size);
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
    r = channel_send(channel, (struct message_header){MESSAGE_WEB_CONFIG}, bundle.data,
                     bundle.size);
    if (r < 0)
        return problem_set(problem, r, "cannot hand %s to the server: %s", path, strerror(-r));
    *fingerprint = current;
    return 0;
}
