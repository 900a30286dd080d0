/* The views of `memstall top`, and the columns that they can have. */
#pragma once

#include <stdbool.h>

#include "cmd/top/scrape.h"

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
    const char *sort; /* the column to start with; NULL for the name */
};

extern const struct view_definition view_definitions[VIEW_COUNT];

enum column_kind {
    COLUMN_CPU_TIME, /* a share of one CPU */
    COLUMN_COVERAGE,
    COLUMN_RATE,  /* signal a second */
    COLUMN_RATIO, /* signal / other */
    COLUMN_SHARE, /* signal / (signal + other) */
};

struct column {
    const char *title;
    enum column_kind kind;
    const char *signal, *other;
    double factor;
    int decimals;
};

/* Most telling first, since a narrow terminal shows only the first few. Ends in an empty entry. */
extern const struct column builtin_columns[];

/* Whether `word`, as given to --sort, means the column `title`: l3_mpki, cpu, CPU% or faults. */
bool column_title_matches(const char *title, const char *word);
