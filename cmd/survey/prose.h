/* Laying out the sentences of a report. */
#pragma once

#include "base/buffer.h"

/* Appends `text`, made printable, in lines of at most 100 columns, and ends the line. The first
 * continues from `column`, where the others start. */
void prose_wrap(struct buffer *b, int column, const char *text);

/* Something to be said of a signal. */
struct remark {
    const char *name;
    const char *text; /* NULL or empty if there is nothing */
};

/* Takes the first remark that is left and all with the same text, and makes `line` of them:
 * "a, b: text". False if none is left. */
bool prose_take_alike(struct remark *remarks, size_t n, struct buffer *line);

/* Appends each such line, wrapped, after `heading` if there are any. */
void prose_list(struct buffer *b, const char *heading, struct remark *remarks, size_t n);
