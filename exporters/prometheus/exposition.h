/* The syntax of the two text formats. Failed allocations stick until exposition_finish(). */
#pragma once

#include "base/buffer.h"
#include "collector/metrics/table.h"
#include "exporters/prometheus/gzip.h"
#include "exporters/prometheus/negotiate.h"

/* Start with `format`, `text` and `gzip` set, and the rest zero. */
struct exposition {
    enum format format;
    struct buffer *text;
    struct gzip *gzip; /* if set, empties `text` in pieces that stay in the CPU's cache */
    struct metric_family family;
    size_t name_size;
    bool has_metadata; /* the family's HELP and TYPE lines are written */
};

/* Labels as label_add() writes them. */
struct label_text {
    const char *data;
    size_t size;
};

/* Begins a family, whose strings must last until the next. One without series is left out. */
void exposition_family(struct exposition *e, const struct metric_family *family);

/* Writes one series with the labels of both, unless `value` is negative or not finite. */
void exposition_series(struct exposition *e, struct label_text row, struct label_text column,
                       double value);

int exposition_finish(struct exposition *e);

/* Appends name="value" and a comma. Bytes that are not printable UTF-8 become \xNN. */
void label_add(struct buffer *labels, const char *name, const char *value);
