/* What the user has chosen to see, with flags and keys. */
#pragma once

#include "cmd/top/table.h"

struct top_choices {
    int view; /* an enum view; -1 until the daemon has said whether it counts for cgroups */
    char sort[SCRAPE_NAME_SIZE + 2]; /* a title, so that it outlasts a change of columns */
    bool reversed;
    bool shows_neighbours;
    size_t first_row;
};

int choices_sort_column(const struct top_choices *choices, const struct table *table);

/* Sorts for the live screen. Until the user chooses an order, rows in trouble come first. */
void choices_sort(const struct top_choices *choices, struct table *table);

/* `table` may be NULL, and `page` of its rows fit. -ECANCELED for a key to quit. */
int choices_handle_key(struct top_choices *choices, int key, const struct table *table,
                       size_t page);
