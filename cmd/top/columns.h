/* The views of `memstall top`, and the columns that they can have. */
#pragma once

#include "collector/metrics/rates.h"

enum view {
    VIEW_WORKLOADS,
    VIEW_CGROUPS,
    VIEW_CPUS,
    VIEW_SOCKETS,
    VIEW_CACHES,
    VIEW_COUNT,
};

struct view_definition {
    const char *name;  /* for --view */
    const char *title; /* of the first column */
    char key;
    enum level level;
    const char *by;   /* the label whose rows are summed, or NULL */
    const char *sort; /* the column to start with; NULL for the name */
};

extern const struct view_definition view_definitions[VIEW_COUNT];

#define COLUMNS_MAX (RATIOS_MAX + 16)

/* Fills `ret` with the columns that have a title of their own, and counts them. The most telling
 * come first, since a narrow terminal shows only a few. They borrow text from `ratios`. */
size_t columns_list(const struct ratios *ratios, struct measure ret[COLUMNS_MAX]);

/* Whether `word`, as given to --sort, means the column `title`: l3_mpki, cpu, CPU% or faults. */
bool column_title_matches(const char *title, const char *word);
