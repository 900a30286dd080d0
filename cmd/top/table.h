/* The views of `memstall top`: what happened between two scrapes, as rates and ratios. */
#pragma once

#include "cmd/top/scrape.h"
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

#define TABLE_MAX_FIXED 16 /* columns that table.c lists */
#define TABLE_MAX_COLUMNS (TABLE_MAX_FIXED + RATIOS_MAX + SCRAPE_MAX_SIGNALS)
#define TABLE_BY_NAME (-1) /* stands for the first column, which holds no numbers */

struct table_row {
    const char *name, *microarch;
    double *values; /* one for each column; NaN where nothing was measured */
};

/* It borrows text from the later scrape and from the ratios. */
struct table {
    enum view view;
    bool is_hybrid; /* rows need their microarch to tell them apart */
    /* Those that the scrape has signals for, then a rate for each signal that none of them uses. */
    struct measure columns[TABLE_MAX_COLUMNS];
    struct table_row *rows;
    size_t n_columns, n_rows;

    /* What the above point to. */
    struct rates *rates;
    char (*cache_names)[32];
    struct {
        char signal[SCRAPE_NAME_SIZE], title[SCRAPE_NAME_SIZE + 2];
    } others[SCRAPE_MAX_SIGNALS];
};

/* Both tables are from scrape_parse(), of one run of the daemon. -ENOMEM is the only failure. */
int table_build(const struct metrics *before, const struct metrics *after,
                const struct ratios *ratios, enum view view, struct table **ret);
void table_free(struct table *table);
DEFINE_CLEANUP(struct table *, table_free)

/* The column that `word` means, or TABLE_BY_NAME; -ENOENT if there is none. */
int table_find_column(const struct table *table, const char *word);

/* Names rise and numbers fall, unless reversed. What was not measured always comes last. */
void table_sort(struct table *table, int column, bool reversed);
