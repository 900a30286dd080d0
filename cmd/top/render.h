/* The live screen. Whatever came from the daemon is escaped, so it cannot drive the terminal. */
#pragma once

#include "cmd/top/layout.h"

struct screen {
    int width, height;
    const char *source;           /* the daemon's address */
    const char *notice;           /* stands in for the table, unless NULL */
    const struct metrics *scrape; /* these two are set if there is no notice */
    const struct table *table;
    enum view view;
    struct layout layout; /* as yet unfitted */
    size_t first_row;
};

/* How many of the table's rows fit. */
size_t render_page_size(const struct screen *screen);

/* A whole frame, for an ANSI terminal. */
void render_screen(const struct screen *screen, struct buffer *out);
