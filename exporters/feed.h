/* The newest snapshot, decoded only when somebody looks at it. */
#pragma once

#include "collector/snapshot/snapshot.h"
#include "exporters/channel.h"

/* Start with `message` as MESSAGE_EMPTY. */
struct feed {
    struct message message;
    struct snapshot *decoded;
};

enum feed_state {
    FEED_WAITING, /* for the first sample */
    FEED_FRESH,
    FEED_STALE,
};

/* Takes `message` over. Earlier results of feed_snapshot() become invalid. */
void feed_replace(struct feed *feed, struct message *message);
enum feed_state feed_state(const struct feed *feed);

/* The snapshot, with this process's usage added to the sampler's. */
int feed_snapshot(struct feed *feed, const struct snapshot **ret);
void feed_done(struct feed *feed);
