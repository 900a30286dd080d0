/* The exported series, and the max_count slots that they hold. There is at most one series for a
 * path. When its cgroup goes it lingers, and keeps its slot for a successor of the same workload.
 */
#pragma once

#include "collector/cgroups/cgroups.h"
#include "collector/cgroups/table.h"
#include "collector/cgroups/usage.h"

enum series_state {
    SERIES_CANDIDATE, /* not exported: its cgroup qualifies, but has not run or has no slot */
    SERIES_LIVE,
    SERIES_LINGERING,
};

struct series {
    struct cgroup_series public; /* first, so that a pointer to it is one to the series */
    enum series_state state;
    unsigned holders;   /* nodes that point here */
    uint64_t cgroup_id; /* of the last of them */
    struct cpu_usage usage;
    bool has_run;
    bool is_hidden;      /* a candidate that has run */
    uint64_t evicted_ns; /* when it last lost its slot to a busier one; 0 for never */
    uint64_t withheld_until_ns;
    size_t index;
    uint64_t retired_ns;
    uint64_t workload_key;
    struct table_link by_path, by_workload;
    struct queue_link lingering;

    /* What the labels are made from, since a lingering series has neither directory nor files. */
    struct names *names;        /* NULL unless a runtime's files have named it */
    struct series *replacement; /* holds the labels' text, once they have changed */
    char text[];                /* the first labels */
};

struct series_set {
    struct series **all;
    size_t size, capacity;
    struct table by_path;
    struct table reserved; /* lingering series that still hold a slot, by workload */
    struct queue lingering;
    struct queue dropped; /* no longer exported, and held by no node; freed at the next expiry */
    size_t n_hidden;
};

/* A candidate with a copy of `labels`; NULL without memory. Until more is put in it, free() will
 * do to release it. */
struct series *series_new(const struct cgroup_labels *labels);
void series_free(struct series *series);
DEFINE_CLEANUP(struct series *, series_free)

int series_set_init(struct series_set *set);
void series_set_done(struct series_set *set);

/* Series that are live, the root's aside; and those plus the lingering ones that hold a slot. */
size_t series_set_live(const struct series_set *set);
size_t series_set_slots(const struct series_set *set);

static inline bool series_holds_slot(const struct series *series) {
    return series->state == SERIES_LIVE || series->by_workload.from;
}

/* Makes a candidate live, and takes it over. The caller has made room for it. */
int series_set_add(struct series_set *set, struct series *series);

/* Makes an exported series a candidate again. It keeps its totals, so they never fall. */
void series_set_remove(struct series_set *set, struct series *series);

void series_set_mark_hidden(struct series_set *set, struct series *series, bool is_hidden);

/* Gives `series` the labels of the new candidate `from`, of the same path, and takes that over. */
void series_set_relabel(struct series_set *set, struct series *series, struct series *from);

/* Makes a live series linger. One that lingers already begins its time again. */
void series_set_retire(struct series_set *set, struct series *series, uint64_t now_ns,
                       bool keep_slot);

/* The exported series of a path, or NULL. */
struct series *series_set_find(const struct series_set *set, const char *path);

/* A lingering series of the same workload that still holds its slot, or NULL. */
struct series *series_set_predecessor(const struct series_set *set, const struct series *series);

/* Makes a lingering series live again. It is exported already, so this needs no free slot. */
void series_set_revive(struct series_set *set, struct series *series);

/* A lingering series goes on without its slot. */
void series_set_release_slot(struct series_set *set, struct series *series);

/* Frees the series that were dropped, or have lingered for long enough. */
void series_set_expire(struct series_set *set, uint64_t now_ns, uint64_t linger_ns);
