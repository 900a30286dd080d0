/* The exported series, and the max_count slots that they hold. There is at most one series for a
 * path. When its cgroup goes it lingers, and keeps its slot for a successor of the same workload.
 */
#pragma once

#include "collector/cgroups/cgroups.h"
#include "collector/cgroups/table.h"

enum series_state {
    SERIES_CANDIDATE, /* its cgroup qualifies, but has not run or found no slot */
    SERIES_LIVE,
    SERIES_LINGERING,
};

struct series {
    struct cgroup_series public;
    enum series_state state;
    unsigned holders; /* nodes that point here */
    size_t index;
    uint64_t retired_ns;
    uint64_t workload_key;
    struct table_link by_path, by_workload;
    struct queue_link lingering;
    char text[]; /* the labels */
};

struct series_set {
    struct series **all;
    size_t size, capacity;
    struct table by_path;
    struct table reserved; /* lingering series that still hold a slot, by workload */
    struct queue lingering;
};

/* A candidate with a copy of `labels`, to be released with free(). NULL without memory. */
struct series *series_new(const struct cgroup_labels *labels);

int series_set_init(struct series_set *set);
void series_set_done(struct series_set *set);

/* Series that are live, the root's aside; and those plus the lingering ones that hold a slot. */
size_t series_set_live(const struct series_set *set);
size_t series_set_slots(const struct series_set *set);

/* Makes a candidate live, and takes it over. -ENOSPC if there is no slot for it. */
int series_set_admit(struct series_set *set, struct series *series, size_t max_count);

/* Makes a live series linger. */
void series_set_retire(struct series_set *set, struct series *series, uint64_t now_ns,
                       bool keep_slot);

struct series *series_set_find(const struct series_set *set, const char *cgroup_label);

/* Makes a lingering series live again. It is exported already, so this needs no free slot. */
void series_set_revive(struct series_set *set, struct series *series);

/* Takes slots from lingering series until no more than `max_count` are held, if it can. */
void series_set_release_slots(struct series_set *set, size_t max_count);

/* Frees the series that have lingered for long enough. */
void series_set_expire(struct series_set *set, uint64_t now_ns, uint64_t linger_ns);
