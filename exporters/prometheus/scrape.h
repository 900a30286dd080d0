/* The series that a snapshot stands for. docs/metrics.md lists them. */
#pragma once

#include "base/buffer.h"
#include "collector/snapshot/snapshot.h"
#include "exporters/prometheus/negotiate.h"

/* Renders a whole scrape into `out`, which is empty but may have room reserved. The caller
 * releases it, also after -ENOMEM. */
int metrics_render(const struct snapshot *snapshot, enum format format, bool compress,
                   struct buffer *out);
