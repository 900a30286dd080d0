/* Names and numbers in a terminal's columns. What is not printable is written as \xNN, and so is a
 * space with `escape_spaces`. Widths need a UTF-8 LC_CTYPE. */
#pragma once

#include "base/buffer.h"
#include "collector/metrics/rates.h"

#define FIELD_NUMBER_SIZE 32

int field_width(const char *text, bool escape_spaces);

/* Appends what fits in `columns` of `*text`, moves past it, and returns its width. */
int field_put_start(struct buffer *out, const char **text, int columns, bool escape_spaces);

/* Fills exactly `width` columns. A ~ stands for what did not fit. */
void field_put(struct buffer *out, const char *text, int width, bool escape_spaces);

/* Fills FIELD_NUMBER_SIZE bytes of `text` at most. `brief` allows k, M, G and so on. */
void field_format_number(const struct measure *column, double value, bool brief, char *text);
