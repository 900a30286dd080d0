/* Rates, ratios and coverage between two metric tables of one run of the daemon.
 *
 * A row's signal is not measured if the row or the signal is new, if its total or the row's time
 * fell, or if its group never counted while the row ran. A figure for several rows is taken over
 * those in which all its parts were measured, and is NaN if there are none. */
#pragma once

#include "collector/metrics/baseline.h"
#include "collector/metrics/details.h"

struct rates_query {
    enum level level;
    /* Rows are summed if they agree in this label and in `microarch`, so "" gives a sum for each
     * core type. NULL sums nothing. */
    const char *by;
    const struct measure *measures;
    size_t n_measures;
    const struct details *details; /* of the later table; may be NULL */
    bool has_member_values;
};

/* A row of the later table, into which it points. */
struct rates_member {
    struct label_set labels;
    const char *microarch, *name; /* these say which sum it is part of */
    uint64_t microarch_key, name_key;
    size_t row;
    uint64_t key;   /* its baseline_row_key() */
    double seconds; /* for a cgroup, of CPU time */
    struct cgroup_details details;
    double *values; /* its own figures, if the query asks for them */
};

struct rates_row {
    struct label_set labels; /* of its first member */
    double *values;          /* one for each measure */
    const struct rates_member *members;
    size_t n_members;
};

struct rates {
    double seconds; /* between the tables, by the daemon's clock */
    size_t n_rows;
    struct rates_row rows[]; /* those of one core type are adjacent */
};

/* The caller frees the result with free(). NULL without memory. */
struct rates *rates_evaluate(const struct baseline *before, const struct metrics *after,
                             const struct rates_query *query);
