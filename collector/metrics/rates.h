/* Rates, ratios and coverage between two metric tables of one run of the daemon.
 *
 * A row's signal is not measured if the row or the signal is new, if its total or the row's time
 * fell, or if its group never counted while the row ran. A figure for several rows is taken over
 * those in which all its parts were measured, and is NaN if there are none. */
#pragma once

#include "collector/metrics/levels.h"
#include "config/ratios.h"

enum measure_kind {
    MEASURE_CPU_TIME,  /* the CPUs that a cgroup used */
    MEASURE_COVERAGE,  /* of the group of `signal`; without one, of the least counted group */
    MEASURE_RATE,      /* `signal` a second */
    MEASURE_HOST_RATE, /* the same, but NaN where a row that is new would make the sum too low */
    MEASURE_RATIO,     /* scale * signal / other */
    MEASURE_SHARE,     /* scale * signal / (signal + other) */
};

struct measure {
    const char *title;
    enum measure_kind kind;
    const char *signal, *other;
    double scale;
    bool is_percentage; /* the figure is multiplied by 100 */
};

struct measure measure_of_ratio(const struct ratio *ratio, const char *title);

struct rates_query {
    enum level level;
    /* Rows are summed if they agree in this label and in `microarch`, so "" gives a sum for each
     * core type. NULL sums nothing. */
    const char *by;
    const struct measure *measures;
    size_t n_measures;
};

/* What is needed of the earlier table, which may then be freed. Since cgroups are many, it has no
 * labels, and only those of their signals that `query` names. NULL without memory. */
struct baseline *baseline_new(const struct metrics *m, const struct rates_query *query);
void baseline_free(struct baseline *baseline);
DEFINE_CLEANUP(struct baseline *, baseline_free)

struct rates_row {
    struct label_set labels; /* of the first row in the sum; they point into the later table */
    double *values;          /* one for each measure */
};

struct rates {
    double seconds; /* between the tables, by the daemon's clock */
    size_t n_rows;
    struct rates_row rows[]; /* those of one core type are adjacent */
};

/* The caller frees the result with free(). NULL without memory. */
struct rates *rates_evaluate(const struct baseline *before, const struct metrics *after,
                             const struct rates_query *query);
