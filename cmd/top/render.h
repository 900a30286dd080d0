/* Tables as text. Whatever came from the daemon is escaped, so it cannot drive the terminal. */
#pragma once

#include "base/buffer.h"
#include "cmd/top/table.h"

/* Every row and column in full, with plain numbers and no space inside a field. */
void render_plain(const struct table *table, struct buffer *out);

/* The signals that are configured but not counted, by status; nothing if there are none. */
void render_absent(const struct metrics *scrape, struct buffer *out);

/* The cgroups that have no row in `view` because the daemon has no room for them; nothing if there
 * are none. */
void render_hidden(const struct metrics *scrape, enum view view, struct buffer *out);

/* Why `view` has no rows. */
const char *render_why_empty(const struct metrics *scrape, enum view view);

struct screen {
    int width, height;
    const char *source;           /* the daemon's address */
    const char *notice;           /* stands in for the table, unless NULL */
    const struct metrics *scrape; /* these two are set if there is no notice */
    const struct table *table;
    enum view view;
    int sort_column;
    bool reversed;
    size_t first_row;
};

/* How many of a table's rows fit. */
size_t render_page_size(int height);

/* A whole frame, for an ANSI terminal. */
void render_screen(const struct screen *screen, struct buffer *out);
