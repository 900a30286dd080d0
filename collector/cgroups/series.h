/* One cgroup's series: its labels, and how busy the cgroup is. */
#pragma once

#include <sys/queue.h>

#include "base/hash_table.h"
#include "base/macros.h"
#include "collector/cgroups/labels.h"

#define USAGE_SHORT_TERM_S 20
#define USAGE_LONG_TERM_S 600

/* CPU seconds, summed with exponential decay over those two spans. */
struct cpu_usage {
    double short_term, long_term;
    uint64_t updated_ns;
};

/* The CPU time of a leaf that is not counted, as last read from its files. */
struct cpu_reading {
    uint64_t ns;
    bool is_valid;
};

enum series_state {
    SERIES_CANDIDATE, /* not exported: its cgroup qualifies, but has not run or has no slot */
    SERIES_LIVE,
    SERIES_LINGERING,
};

struct series {
    struct cgroup_series public; /* first, so that a pointer to it is one to the series */

    /* What is known of its cgroup. */
    uint64_t cgroup_id;         /* of the last cgroup that had this path */
    uint64_t innermost_version; /* the set's, when `is_innermost` was found */
    bool is_innermost;
    struct cpu_usage usage;
    struct cpu_reading reading;
    bool has_run;
    bool is_resumed;     /* it continues an earlier cgroup's series, and is not counted yet */
    uint64_t evicted_ns; /* when it last lost its slot to a busier one; 0 for never */
    uint64_t withheld_until_ns;
    struct names *names; /* from a runtime's files, which go with the cgroup; NULL if it has none */

    /* Only series.c and series_set.c write the rest. */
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
void series_free(struct series *series);

/* Gives the series a printable copy of `labels`, which may hold any bytes. */
int series_label(struct series *series, const struct cgroup_labels *labels);

/* Decays the series' usage up to `now_ns`, and adds `cpu_ns` to it. */
void series_add_usage(struct series *series, uint64_t now_ns, uint64_t cpu_ns);

/* Orders series by how busy they are. It is the sum of the two spans' mean rates. */
double series_rank(const struct series *series);
