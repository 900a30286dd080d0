/* The syntax of the two text formats. Failed allocations stick until exposition_finish(). */
#pragma once

#include "base/buffer.h"
#include "collector/metrics/table.h"
#include "exporters/prometheus/gzip.h"
#include "exporters/prometheus/negotiate.h"

/* Start with `format` and `gzip` set, and the rest zero. */
struct exposition {
    enum format format;
    struct gzip *gzip;  /* if set, takes the text in pieces that stay in the CPU's cache */
    struct buffer text; /* otherwise all of it ends up here */
    struct metric_family family;
    size_t name_size;
    bool has_metadata; /* the family's HELP and TYPE lines are written */
};

/* Begins a family, whose strings must last until the next. One without series is left out. */
void exposition_family(struct exposition *e, const struct metric_family *family);

/* Writes one series, unless `value` is negative or not finite. `labels` is from label_add(). */
void exposition_series(struct exposition *e, const char *labels, size_t labels_size, double value);

int exposition_finish(struct exposition *e);
void exposition_done(struct exposition *e);

/* Appends name="value" and a comma. Bytes that are not printable UTF-8 become \xNN. */
void label_add(struct buffer *labels, const char *name, const char *value);
