/* What is kept of one path's files: its last reading, and totals that never fall.
 *
 * A total begins as the kernel's own number. When the path is made anew, the new cgroup's number is
 * added to it. What the kernel counted while another series covered the same work is left out. */
#pragma once

#include "collector/cgroupfs/reading.h"

struct stats_total {
    double value;
    double seen; /* the kernel's number that `value` is up to; NaN to take the next as the start */
    double rate; /* a second, between the last two readings; NaN if that is unknown */
};

/* One allocation, so that free() releases it. */
struct stats_record {
    uint64_t cgroup_id; /* at the last reading */
    uint64_t sweep_ns;  /* when the sweep that made that reading was due */
    uint64_t phase;     /* places its readings within the interval */
    double period_s;    /* between the last two readings; 0 if no rates span that time */
    bool is_interrupted;

    struct stats_reading reading;
    struct stats_total totals[STATS_COUNTER_COUNT];
    unsigned nodes_version; /* tells which nodes these are */
    size_t n_nodes;
    double node_bytes[];
};

/* Makes the record if `*record` is NULL, and gives it room for `n_nodes`. */
int stats_record_reserve(struct stats_record **record, const char *path, size_t n_nodes);

/* Reads the files, and adds what they have gained to the totals. */
void stats_record_update(struct stats_record *record, const struct stats_reader *reader,
                         const char *path, bool is_thorough);

/* Says that another series covers some of this cgroup's work since its last reading. */
void stats_record_interrupt(struct stats_record *record);
