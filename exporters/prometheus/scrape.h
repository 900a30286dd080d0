/* A metric table as the text of a scrape. */
#pragma once

#include "base/buffer.h"
#include "collector/metrics/table.h"
#include "exporters/prometheus/negotiate.h"

/* Renders the `n` tables, one after the other, into `out`, which is empty but may have room
 * reserved. The caller releases it, also after -ENOMEM. */
int scrape_render(const struct metrics *const *tables, size_t n, enum format format, bool compress,
                  struct buffer *out);
