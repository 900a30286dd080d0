/* The records as series. */
#pragma once

#include "collector/cgroupfs/record.h"
#include "collector/cgroups/view.h"

struct stats_scope {
    const struct cgroup_tree *tree;
    const struct memory_nodes *nodes;
    unsigned nodes_version;
    uint64_t oldest_ns; /* an earlier reading is out of date */
};

void stats_emit(const struct stats_scope *scope, struct metrics *table);
