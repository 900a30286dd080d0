/* The exported series, and the max_count slots that they hold. There is at most one series for a
 * path. When its cgroup goes it lingers, and keeps its slot for a successor of the same workload.
 */
#pragma once

#include <sys/queue.h>

#include "base/hash_table.h"
#include "base/macros.h"
#include "collector/cgroups/labels.h"
#include "collector/cgroups/usage.h"

enum series_state {
    SERIES_CANDIDATE, /* not exported: its cgroup qualifies, but has not run or has no slot */
    SERIES_LIVE,
    SERIES_LINGERING,
};

struct series {
    struct cgroup_series public; /* first, so that a pointer to it is one to the series */

    /* What is known of its cgroup. */
    uint64_t cgroup_id; /* of the last cgroup that had this path */
    struct cpu_usage usage;
    bool has_run;
    uint64_t evicted_ns; /* when it last lost its slot to a busier one; 0 for never */
    uint64_t withheld_until_ns;
    struct names *names; /* from a runtime's files, which go with the cgroup; NULL if it has none */

    /* Only the functions below write the rest. */
    enum series_state state;
    bool is_hidden; /* a candidate that has run */
    unsigned n_references;
    size_t index;
    uint64_t lingers_since_ns;
    uint64_t workload_key;
    struct hash_link by_path, by_workload;
    TAILQ_ENTRY(series) by_age;
    char *label_text;
    char path[];
};

/* A candidate without labels, with one reference; NULL without memory. */
struct series *series_new(const char *path);
struct series *series_ref(struct series *series);
/* Frees a candidate with its last reference. An exported series is the set's to free. */
void series_unref(struct series *series);
DEFINE_CLEANUP(struct series *, series_unref)

static inline bool series_holds_slot(const struct series *series) {
    return series->state == SERIES_LIVE || series->by_workload.from;
}

struct series_set;

struct series_set *series_set_new(void);
void series_set_free(struct series_set *set);

struct series_counts {
    size_t all;  /* exported, with the root's */
    size_t live; /* without the root's */
    size_t lingering;
    size_t reserved; /* lingering ones that hold a slot */
    size_t slots;    /* live and reserved */
    size_t hidden;
};

struct series_counts series_set_count(const struct series_set *set);

/* The first is the root's, and stays first in a sort. */
struct series *series_set_at(const struct series_set *set, size_t index);
void series_set_sort_busiest_first(struct series_set *set, uint64_t now_ns);

/* The exported series of a path, or NULL. */
struct series *series_set_find(const struct series_set *set, const char *path);

/* A lingering series of the same workload that still holds its slot, or NULL. */
struct series *series_set_predecessor(const struct series_set *set, const struct series *series);

/* The series that has lingered longest, or NULL. `by_age` leads to the others. */
struct series *series_set_first_lingering(const struct series_set *set);

/* Gives a series, in any state, a copy of `labels`. */
int series_set_label(struct series_set *set, struct series *series,
                     const struct cgroup_labels *labels);

/* Makes a candidate live. The caller has made room for it. */
int series_set_add(struct series_set *set, struct series *series);

/* Makes an exported series a candidate again. It keeps its totals, so they never fall. */
void series_set_remove(struct series_set *set, struct series *series);

void series_set_mark_hidden(struct series_set *set, struct series *series, bool is_hidden);

/* Makes a live series linger. One that lingers already begins its time again. */
void series_set_linger(struct series_set *set, struct series *series, uint64_t now_ns,
                       bool keep_slot);

/* Makes a lingering series live again. It is exported already, so this needs no free slot. */
void series_set_resume(struct series_set *set, struct series *series);

/* A lingering series goes on without its slot. */
void series_set_release_slot(struct series_set *set, struct series *series);

/* Frees the series that were removed without a reference, or have lingered for long enough. */
void series_set_expire(struct series_set *set, uint64_t now_ns, uint64_t linger_ns);
