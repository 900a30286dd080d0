/* The status page's building blocks. */
#pragma once

#include "base/buffer.h"
#include "exporters/status/trends.h"

/* Appends `text` so that it stays text, in an element or a quoted attribute. */
void html_text(struct buffer *b, const char *text);

/* Appends <tag>text</tag>. `attributes` is trusted markup. */
void html_element(struct buffer *b, const char *tag, const char *attributes, const char *text);

/* A table cell with a measure's newest value and its plot. `trend` may be NULL. */
void html_measure_cell(struct buffer *b, const struct history *history, const struct trend *trend,
                       size_t measure);
