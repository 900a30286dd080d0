/* The views of `memstall top`: what happened between two scrapes, as rates and ratios. */
#pragma once

#include "cmd/top/columns.h"
#include "collector/metrics/standing.h"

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

#define TABLE_BY_NAME (-1) /* stands for the first column, which holds no numbers */

struct table_row {
    const char *name, *microarch;
    double *values;           /* one for each column; NaN where nothing was measured */
    struct standing standing; /* it has no trouble, pod or neighbours unless it is of cgroups */
};

/* It borrows text from the later scrape and from the ratios. */
struct table {
    enum view view;
    bool is_hybrid; /* rows need their microarch to tell them apart */
    bool has_pods, has_neighbours;
    struct column_list columns;
    struct table_row *rows;
    size_t n_rows;
    size_t n_troubled[TROUBLE_COUNT]; /* rows, by their trouble */

    /* What the above point to. */
    struct details *details;
    struct rates *rates;
    char (*cache_names)[32];
};

struct table_source {
    const struct metrics *before, *after; /* from scrape_parse(), of one run of the daemon */
    const struct ratios *ratios;
    const struct marks *marks; /* may be NULL */
    enum column_order order;
};

/* -ENOMEM is the only failure. */
int table_build(const struct table_source *source, enum view view, struct table **ret);
void table_free(struct table *table);
DEFINE_CLEANUP(struct table *, table_free)

/* The column that `word` means, or TABLE_BY_NAME; -ENOENT if there is none. */
int table_find_column(const struct table *table, const char *word);

/* Names rise and numbers fall, unless reversed. What was not measured always comes last. */
void table_sort(struct table *table, int column, bool reversed);
/* As table_sort(), but rows in trouble come first, the most urgent at the top. */
void table_sort_troubled_first(struct table *table, int column);
