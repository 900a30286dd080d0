/* What rates need of the earlier of two metric tables, which may then be freed. Since cgroups are
 * many, it has no labels, and only those of their signals that some measure names. */
#pragma once

#include <math.h>

#include "collector/metrics/levels.h"
#include "collector/metrics/measure.h"

/* NULL without memory. */
struct baseline *baseline_new(const struct metrics *m, const struct measure *measures, size_t n);
void baseline_free(struct baseline *baseline);
DEFINE_CLEANUP(struct baseline *, baseline_free)

/* Seconds from the baseline to a later table, by the daemon's clock; NaN if it cannot be told. */
double baseline_age(const struct baseline *baseline, const struct metrics *later);

/* A row has the same key in every table. For a cgroup, it is key_add(key_of(cgroup), microarch). */
uint64_t baseline_row_key(struct label_set labels, enum level level);

struct saved_row {
    uint64_t key;
    double seconds;
    double values[];
};

/* NULL if the row is new. */
const struct saved_row *baseline_find_row(const struct baseline *baseline, enum level level,
                                          uint64_t key);
/* Where a column of the later table's `block` is among a saved row's values, or -ENOENT. */
int baseline_find_column(const struct baseline *baseline, enum level level,
                         const struct metric_block *block, int column);

/* A counter that fell has started again, so its increase is unknown. */
static inline double counter_increase(double now, double then) {
    return now >= then ? now - then : NAN;
}
