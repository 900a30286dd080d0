/* Follows the ratios that have a `mark` in config/ratios.yaml, for each busy workload and each busy
 * cgroup. One replica's rise would be lost in its workload's sum, and a new release's cgroups have
 * no history, so it takes both. */
#pragma once

#include "collector/metrics/rates.h"
#include "collector/metrics/rise.h"

/* `ratios` must outlive the result. NULL without memory. */
struct marks *marks_new(const struct ratios *ratios);
void marks_free(struct marks *marks);
DEFINE_CLEANUP(struct marks *, marks_free)

/* Just under two seconds, for timer jitter. Over less, rotating groups give mostly noise. */
#define MARKS_MIN_STEP_S 1.9

/* Adds a point, unless the last one is too recent. It starts afresh if the daemon has. It keeps no
 * pointer into `m`, and -ENOMEM is the only failure. */
int marks_update(struct marks *marks, const struct metrics *m);

/* The same for a caller that takes rates anyway, at such steps and of one run of the daemon. The
 * query sums by `workload` and has members' values. Its first measure is the CPU time, and it has
 * one for each marked ratio. `time` is the Unix time of the later table. */
void marks_add_rates(struct marks *marks, const struct rates_query *query,
                     const struct rates *rates, double time);

struct marked_ratio {
    const struct ratio *ratio;
    double usual, now; /* as they are shown, so a share is a percentage */
    double since;      /* Unix time */
};

#define MAX_MARKED_RATIOS 4

/* The first few of one workload's or cgroup's ratios that have risen, as `top` ranks them. */
struct marked_ratios {
    struct marked_ratio items[MAX_MARKED_RATIOS];
    size_t n;
};

/* `member` is a cgroup's row, and for a workload it is from a sum by `workload`. `marks` may be
 * NULL. */
struct marked_ratios marks_of_cgroup(const struct marks *marks, const struct rates_member *member);
struct marked_ratios marks_of_workload(const struct marks *marks,
                                       const struct rates_member *member);
