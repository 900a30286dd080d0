/* Keeping other people's text harmless, and suggesting the name that they meant. */
#pragma once

#include <stddef.h>

#include "base/buffer.h"

/* Bytes in the printable UTF-8 character at `text`; 0 for a control or a malformed one. */
size_t text_printable_length(const char *text);

/* Appends `text` with each byte that is not printable UTF-8 written as \xNN. */
void text_append_printable(struct buffer *b, const char *text);

/* The candidate at the least edit distance from `word`, ignoring case; NULL if n is 0. */
const char *text_nearest(const char *word, const char *const *candidates, size_t n);
