/* `memstall top`: a running daemon's rates and ratios, once or on a live screen. */
#pragma once

#include "cmd/top/client.h"
#include "cmd/top/table.h"

struct top_options {
    int view;         /* an enum view; -1 for workloads if the daemon has any, else CPUs */
    const char *sort; /* NULL for the view's own order */
    uint64_t interval_us;
};

/* Prints one table. -EINVAL if it has no column `sort`. */
int top_once(struct client *client, const struct top_options *options, struct problem *problem);

/* Runs until the user quits. It fails like top_once() until it has shown a table, and outlasts
 * the daemon's absence after that. */
int top_live(struct client *client, const struct top_options *options, struct problem *problem);
