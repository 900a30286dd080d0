/* What the commands need beside Jansson to print JSON. As in Jansson, NULL means out of memory,
 * and json_pack() and json_array_append_new() pass that failure on. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"

/* A string made of any text, or null for NULL. Jansson refuses invalid UTF-8, so each byte that is
 * not part of a printable character becomes the code point of that number. */
json_t *json_output_text(const char *text);

/* An integer if `value` is whole, null if it is not finite, and otherwise a real. */
json_t *json_output_number(double value);

/* Appends `item` to `array` and returns the array. If that fails, frees both and returns NULL. */
json_t *json_output_push(json_t *array, json_t *item);

/* Appends `document`, in ASCII and with a final newline, and frees it. A real gets at most `digits`
 * significant digits, or all for 0. A NULL document sets b->failed. */
void json_output_append(struct buffer *b, json_t *document, unsigned digits);
