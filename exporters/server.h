/* The server process: it answers HTTP from the newest sample, and holds no privileges.
 *
 * Everything in exporters/ runs in the server. The sampler, in cmd/daemon, uses only what the two
 * must agree on: channel.h, process_metrics.h and http/web_bundle.h. */
#pragma once

#include <stdbool.h>

struct server_options {
    int listener;
    int channel;
    bool needs_web_config; /* answer nobody until one has arrived */
};

/* Serves until the channel closes, then returns 0. It opens no file outside /proc/self. */
int server_run(const struct server_options *options);
