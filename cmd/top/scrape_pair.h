/* The last two different scrapes, as long as they are of one run of the daemon. */
#pragma once

#include "collector/metrics/table.h"

/* Zero is a valid empty pair. */
struct scrape_pair {
    struct metrics *before, *after; /* `before` is NULL until one run has given two samples */
    uint64_t changed_ns;
};

void scrape_pair_done(struct scrape_pair *pair);

/* Takes `scrape` over. NULL, for a failed fetch, empties the pair. */
void scrape_pair_add(struct scrape_pair *pair, struct metrics *scrape, uint64_t now_ns);

/* Whether `scrape` is the same sample as the last. */
bool scrape_pair_is_repeat(const struct scrape_pair *pair, const struct metrics *scrape);

/* The rest need a pair that is not empty. The daemon's time between samples: */
double scrape_pair_interval_seconds(const struct scrape_pair *pair);
/* The time without a new sample, if that is too long; else 0. */
double scrape_pair_overdue_seconds(const struct scrape_pair *pair, uint64_t now_ns);
