#include "exporters/feed.h"

#include "base/clock.h"
#include "base/log_output.h"
#include "base/macros.h"
#include "collector/snapshot/process.h"
#include "collector/snapshot/wire.h"

void feed_done(struct feed *feed) {
    free(TAKE_PTR(feed->decoded));
    message_done(&feed->message);
}

void feed_replace(struct feed *feed, struct message *message) {
    feed_done(feed);
    feed->message = TAKE(*message, MESSAGE_EMPTY);
}

enum feed_state feed_state(const struct feed *feed) {
    if (feed->message.fd < 0)
        return FEED_WAITING;
    return monotonic_us() < feed->message.header.expires_us ? FEED_FRESH : FEED_STALE;
}

int feed_snapshot(struct feed *feed, const struct snapshot **ret) {
    if (!feed->decoded) {
        int r = message_map(&feed->message);
        if (r >= 0)
            r = snapshot_decode(feed->message.data, feed->message.header.size, &feed->decoded);
        if (r < 0)
            return r;
        snapshot_process_add_self(&feed->decoded->process);
        feed->decoded->process.log_lines_dropped = log_drops_total();
    }
    *ret = feed->decoded;
    return 0;
}
