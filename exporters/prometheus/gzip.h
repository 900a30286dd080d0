/* Streaming gzip, tuned for speed. */
#pragma once

#include "base/buffer.h"

struct gzip;

/* The stream is appended to `out`, whose `failed` also records any failure here. */
int gzip_new(struct buffer *out, struct gzip **ret);
void gzip_write(struct gzip *gzip, const void *data, size_t size, bool is_last);
void gzip_free(struct gzip *gzip);
DEFINE_CLEANUP(struct gzip *, gzip_free)
