/* One scrape of a daemon, as a metric table. */
#pragma once

#include "base/problem.h"
#include "collector/metrics/table.h"

enum {
    SCRAPE_MAX_SIGNALS = 64,
    SCRAPE_MAX_CORE_TYPES = 8,
    SCRAPE_MAX_ROWS = 250000,
    SCRAPE_NAME_SIZE = 64,
};

/* The table has a block for each level, and those other families that `top` reads. Cuts `text` up,
 * and keeps nothing of it. Any text is safe. */
int scrape_parse(char *text, struct metrics **ret, struct problem *problem);

bool scrape_has_cgroup_mode(const struct metrics *scrape, const char *mode);
