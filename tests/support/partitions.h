/* The fewest groups that a handful of items can be put in, by trying every way. */
#pragma once

#include <stdbool.h>

#include "base/macros.h"

#define PARTITIONS_MAX_ITEMS 9

/* `legal` says, for each mask of items, whether they may form a group. Single items must. */
static inline unsigned partitions_fewest(const bool *legal, unsigned n_items) {
    unsigned fewest[1 << PARTITIONS_MAX_ITEMS] = {0};
    for (unsigned items = 1; items < 1U << n_items; items++) {
        fewest[items] = n_items + 1;
        for (unsigned group = items; group; group = (group - 1) & items)
            if (legal[group])
                fewest[items] = MIN(fewest[items], 1 + fewest[items & ~group]);
    }
    return fewest[(1U << n_items) - 1];
}
