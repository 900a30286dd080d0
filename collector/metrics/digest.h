/* What `top` and the status page need of each cgroup's own files.
 *
 * The files are read seldom, and at a different moment for each cgroup. So the difference between
 * two samples is no rate, and only the source knows over how long a counter rose. It adds a block
 * of METRIC_DERIVED families, with a row for each cgroup. */
#pragma once

#include "collector/metrics/table.h"

enum digest_field {
    /* Seconds between the last two readings, which the next four fields cover. Until the second
     * reading it is 0, and they are NaN. */
    DIGEST_PERIOD,
    DIGEST_CPU_PRESSURE, /* the share of the time in which some task waited, from 0 to 1 */
    DIGEST_MEMORY_PRESSURE,
    DIGEST_IO_PRESSURE,
    DIGEST_REFAULTS, /* a second */
    /* Bytes at the last reading. */
    DIGEST_ANON,
    DIGEST_ANON_HUGE,
    DIGEST_FILE,
    DIGEST_ALL_NODES, /* on a host with several NUMA nodes */
    DIGEST_MAIN_NODE, /* on the node that has the most */
    DIGEST_COUNT,
};

extern const struct metric_family digest_families[DIGEST_COUNT];

void digest_begin(struct metrics *m);
/* `cgroup` is the label's value. A field is NaN if the host does not have it. */
void digest_add(struct metrics *m, const char *cgroup, const double fields[DIGEST_COUNT]);
