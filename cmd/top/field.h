/* Names and numbers in a terminal's columns. What is not printable is written as \xNN, and so is a
 * space with `escape_spaces`. Widths need a UTF-8 LC_CTYPE. */
#pragma once

#include "base/buffer.h"
#include "collector/metrics/measure.h"

#define FIELD_NUMBER_SIZE QUANTITY_SIZE

int field_width(const char *text, bool escape_spaces);

/* Appends what fits in `columns` of `*text`, moves past it, and returns its width. */
int field_put_start(struct buffer *out, const char **text, int columns, bool escape_spaces);

/* Fills exactly `width` columns. A ~ stands for what did not fit. */
void field_put(struct buffer *out, const char *text, int width, bool escape_spaces);
/* The same for what is no path, and so keeps its start. */
void field_put_cut(struct buffer *out, const char *text, int width, bool escape_spaces);
/* The same for a pod's name, which keeps its end, since that tells replicas apart. */
void field_put_end(struct buffer *out, const char *text, int width, bool escape_spaces);

/* Fills FIELD_NUMBER_SIZE bytes of `text` at most. `brief` allows 10.6 G. */
void field_format_number(const struct measure *column, double value, bool brief, char *text);
