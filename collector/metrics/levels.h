/* The signals' counts in the metric table. Each level has one block, with a row for each CPU,
 * cgroup, socket or cache, and these columns:
 *
 *     memstall_LEVEL_SIGNAL_total                    for each signal
 *     memstall_LEVEL_enabled_seconds_total           the row's time; cpu_seconds for a cgroup
 *     memstall_LEVEL_counted_seconds_total{group}    for each signal that leads a group */
#pragma once

#include "collector/metrics/table.h"
#include "config/signals.h"

enum level {
    LEVEL_CGROUP,
    LEVEL_CPU,
    LEVEL_SOCKET,
    LEVEL_CACHE,
    LEVEL_COUNT,
};

struct level_definition {
    const char *name;        /* "cgroup", which is also the label that names a row */
    enum signal_scope scope; /* of the signals that it has */
    struct metric_family seconds;
};

extern const struct level_definition level_definitions[LEVEL_COUNT];
extern const enum level level_of_scope[SCOPE_COUNT]; /* for SCOPE_CPU, that of the CPUs */

/* One signal in one row. Either may be NaN, for no series. */
struct count {
    double total;
    double counted_seconds; /* in which the signal's group was on the hardware */
};

struct level_signal {
    const char *name, *help;
    bool leads_group; /* on some core type */
};

/* Begins a level's block. Then, for each row, call metrics_add_row() and level_set_row() with a
 * count for each of the same signals. Give `counted_seconds` only where the signal leads a group.
 */
void level_begin(struct metrics *m, enum level level, const struct level_signal *signals, size_t n);
void level_set_row(struct metrics *m, const struct level_signal *signals, size_t n, double seconds,
                   const struct count *counts);

/* The SIGNAL in memstall_LEVEL_SIGNAL_total, and its length; NULL if `family` has another form. */
const char *level_family_stem(enum level level, const char *family, size_t *length);

/* The level's block; an empty one if the table has none. */
struct metric_block level_block(const struct metrics *m, enum level level);

/* Columns of that block, or -ENOENT. */
int level_total_column(const struct metric_block *block, enum level level, const char *signal);
int level_seconds_column(const struct metric_block *block, enum level level);
int level_counted_column(const struct metric_block *block, enum level level, const char *group);

/* The first row whose label `name` has `value`, or -ENOENT. */
int level_find_row(const struct metrics *m, enum level level, const char *name, const char *value);

/* These look their columns up on each call. They give NaN if `row` is negative. */
double level_seconds(const struct metrics *m, enum level level, int row);
struct count level_count(const struct metrics *m, enum level level, int row, const char *signal);
