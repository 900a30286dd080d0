/* A table's lines. Whatever came from the daemon is escaped, so it cannot drive the terminal. */
#pragma once

#include "base/buffer.h"
#include "cmd/top/table.h"

#define STYLE_PLAIN "\033[m"
#define STYLE_INVERSE "\033[7m"

/* The columns that follow the numbers. */
enum text_column {
    TEXT_POD,
    TEXT_NEIGHBOURS,
    TEXT_COUNT,
};

/* Which columns to show, and how. */
struct layout {
    int sort_column;
    bool reversed;
    bool prefers_text; /* pods and neighbours get their room before the numbers */
    bool has_colour;

    /* The functions below set the rest. A width is 0 for a column that is left out. */
    bool plain;
    int name_width, widths[COLUMNS_MAX], text_widths[TEXT_COUNT];
};

/* Fits the table in `width`, with the column that is sorted by. Returns how many it left out. */
size_t layout_fit(struct layout *layout, const struct table *table, int width);

/* The titles are to be in STYLE_INVERSE. */
void layout_put_titles(struct buffer *out, const struct table *table, const struct layout *layout);
void layout_put_row(struct buffer *out, const struct table *table, const struct layout *layout,
                    const struct table_row *row);

/* The escape sequence for what is in trouble. */
const char *layout_style(const struct layout *layout, enum trouble trouble);

/* Every row and column in full, with plain numbers and no space inside a field. */
void layout_put_plain(const struct table *table, struct buffer *out);
