/* What happened between two scrapes, as rates and ratios. */
#pragma once

#include "cmd/top/columns.h"

#define TABLE_MAX_COLUMNS 96
#define TABLE_BY_NAME (-1) /* stands for the first column, which holds no numbers */

struct table_row {
    const char *name, *microarch;
    double *cells; /* one for each column; NaN where nothing was measured */
};

/* It borrows text from the later scrape. */
struct table {
    enum view view;
    double seconds; /* between the scrapes' samples, by the daemon's clock */
    bool is_hybrid; /* rows need their microarch to tell them apart */
    /* Those that the scrape has signals for, then a rate for each signal that none of them uses. */
    struct column columns[TABLE_MAX_COLUMNS];
    struct table_row *rows;
    size_t n_columns, n_rows;
    double *cells;
    char titles[SCRAPE_MAX_SIGNALS][SCRAPE_NAME_SIZE + 2];
};

/* Both scrapes are of one run of the daemon. -ENOMEM is the only failure. */
int table_build(const struct scrape *before, const struct scrape *after, enum view view,
                struct table **ret);
void table_free(struct table *table);
DEFINE_CLEANUP(struct table *, table_free)

/* The column that `word` means, or TABLE_BY_NAME; -ENOENT if there is none. */
int table_find_column(const struct table *table, const char *word);

/* Names rise and numbers fall, unless reversed. What was not measured always comes last. */
void table_sort(struct table *table, int column, bool reversed);
