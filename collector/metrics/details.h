/* What a metric table says of each cgroup beside its signals: its digest and its neighbours. */
#pragma once

#include "base/buffer.h"
#include "collector/metrics/measure.h"

#define NEIGHBOUR_FILLS_FAMILY "memstall_cgroup_neighbour_fills_total"
#define NEIGHBOUR_SHARE_FAMILY "memstall_cgroup_neighbour_share"
#define MAX_NEIGHBOURS 3

struct cache_neighbour {
    const char *name; /* it points into the table; NULL for none */
    double share;
};

/* Those that share a cgroup's L3 caches, on one core type. */
struct neighbourhood {
    double fills_total, fills_rate;
    struct cache_neighbour neighbours[MAX_NEIGHBOURS]; /* the largest share first */
};

/* A number is NaN where the table has no series. */
struct cgroup_details {
    const double *digest; /* by enum digest_field */
    const struct neighbourhood *neighbourhood;
};

/* Reads them for every cgroup, but for the neighbours' names and shares. The rate is over the
 * `seconds` since `earlier`, which may be NULL, and whose table may be gone. NULL without memory.
 */
struct details *details_new(const struct metrics *m, const struct details *earlier, double seconds);
void details_free(struct details *details);
DEFINE_CLEANUP(struct details *, details_free)

/* Adds those from the same table, since they are many and only needed to be shown. False without
 * memory. */
bool details_add_neighbours(struct details *details, const struct metrics *m);

/* Of the row with this baseline_row_key(). Never NULL. */
const struct neighbourhood *details_neighbourhood(const struct details *details, uint64_t key);

/* "db 45%, web 20%", or as one word, "db:45%,web:20%". The names are not escaped. */
void neighbourhood_put(struct buffer *out, const struct neighbourhood *neighbourhood, bool as_word);

/* `labels` and `key` are those of a cgroup's row of signals. `details` may be NULL. */
struct cgroup_details details_find(const struct details *details, struct label_set labels,
                                   uint64_t key);

/* `measure` is one for which measure_is_detail() holds. */
struct measure_parts details_measure(struct cgroup_details cgroup, const struct measure *measure);
/* Whether any cgroup has a figure for it. */
bool details_have(const struct details *details, const struct measure *measure);

/* How many cgroups' files have been read twice, and so give rates; or else, how many only once. */
size_t details_count_read(const struct details *details, bool twice);

/* Whether it keeps reading back pages that were evicted, and waits for them. */
bool cgroup_is_thrashing(struct cgroup_details cgroup);
