/* Entries that are the sum of two others, as dram_bytes is of reads and writes. */
#pragma once

#include "collector/perf/catalog/entry.h"

/* Makes entries[id], which `is_sum`, of its addends as they now stand. Errors point at `node`. */
int catalog_sum_make(struct arena *arena, const struct yml_node *node,
                     struct catalog_entry entries[SIGNAL_COUNT], int id, struct problem *problem);
