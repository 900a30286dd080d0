/* The server process: it answers HTTP from the newest sample, and holds no privileges.
 *
 * Everything in exporters/ runs in the server. The sampler, in cmd/daemon, uses only what the two
 * must agree on: channel.h, process_metrics.h and http/web_bundle.h. */
#pragma once

#include <stdbool.h>

/* Serves until the channel closes, then returns 0. It opens no file outside /proc/self. With
 * `needs_web_config` it answers nobody until one has arrived. */
int server_run(int listener, int channel, bool needs_web_config);
