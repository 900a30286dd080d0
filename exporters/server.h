/* The server process: it answers HTTP from the newest snapshot, and holds no privileges. */
#pragma once

#include "base/problem.h"
#include "collector/snapshot/snapshot.h"
#include "exporters/channel.h"

/* The sampler's side. `channel` is one end of a non-blocking SOCK_SEQPACKET socket pair. */

/* Binds and listens, or says why not and what to do. Returns the descriptor. */
int server_listen(const char *address, struct problem *problem);

/* Checks --web.config.file and the files that it names. */
int server_check_web_config(const char *path, struct problem *problem);

/* Memory that is reused from sample to sample, also for a new server. Zero is a valid start. */
struct server_outbox {
    struct parcel parcels[2];
    bool next;
};

void server_outbox_done(struct server_outbox *outbox);

/* Hands a snapshot to the server without ever blocking; -EAGAIN if the server is behind. It is
 * served until the next one, but for no longer than three of its intervals and five seconds. */
int server_publish(int channel, struct server_outbox *outbox, const struct snapshot *snapshot);

/* Reads the web configuration and the files that it names, which the server may have no right to
 * open, and hands them over if they differ from what `fingerprint` stands for. Start it at zero
 * for each new server. Cheap enough to call every second. */
int server_publish_web_config(int channel, const char *path, uint64_t *fingerprint,
                              struct problem *problem);

/* The server's side. */

struct server_options {
    int listener;
    int channel;
    bool needs_web_config; /* answer nobody until one has arrived */
};

/* Serves until the channel closes, then returns 0. It opens no file outside /proc/self. */
int server_run(const struct server_options *options);
