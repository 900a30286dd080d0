/* The syntax of the two text formats. Failed allocations stick until exposition_finish(). */
#pragma once

#include "base/buffer.h"
#include "exporters/prometheus/gzip.h"
#include "exporters/prometheus/negotiate.h"

enum metric_type {
    METRIC_GAUGE,
    METRIC_COUNTER, /* its series end in _total */
    METRIC_INFO,    /* its series end in _info */
};

/* Start with `format` and `gzip` set, and the rest zero. */
struct exposition {
    enum format format;
    struct gzip *gzip;  /* if set, takes the text in pieces that stay in the CPU's cache */
    struct buffer text; /* otherwise all of it ends up here */
    struct buffer name; /* of the current family's series */
    enum metric_type type;
    const char *help; /* until it is written */
};

/* Begins the family `prefix` + `name`. A family that gets no series is left out. */
void exposition_family(struct exposition *e, const char *prefix, const char *name,
                       enum metric_type type, const char *help);

/* Writes one series, unless `value` is negative or not finite. `labels` is from label_add(). */
void exposition_series(struct exposition *e, const char *labels, size_t labels_size, double value);

int exposition_finish(struct exposition *e);
void exposition_done(struct exposition *e);

/* Appends name="value" and a comma. Bytes that are not printable UTF-8 become \xNN. */
void label_add(struct buffer *labels, const char *name, const char *value);
void label_add_int(struct buffer *labels, const char *name, int value);
