/* Follows a daemon, and keeps the last two of its samples that were seen. */
#pragma once

#include "cmd/top/client.h"
#include "cmd/top/scrape.h"

/* Start with `client`, `waiter` and `interval_us` set, and the rest zero. */
struct watch {
    struct client *client;
    struct waiter waiter;
    uint64_t interval_us;
    struct metrics *before, *after; /* `before` is NULL until one run has given two samples */
    uint64_t fetched_us, changed_us;
};

/* Waits until the next fetch is due, and fetches. Returns 1 and the scrape for watch_add() if the
 * daemon has a new sample; otherwise 0. It frees no scrape, since the waiter may be using them. */
int watch_fetch(struct watch *watch, struct metrics **ret, struct problem *problem);

/* Takes `scrape` over. NULL forgets everything, as is due after a failure. */
void watch_add(struct watch *watch, struct metrics *scrape);
void watch_done(struct watch *watch);
