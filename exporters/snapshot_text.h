/* A snapshot as the text of a scrape, by way of the metric table. */
#pragma once

#include <errno.h>

#include "collector/snapshot/snapshot.h"
#include "exporters/prometheus/scrape.h"

static inline int metrics_render(const struct snapshot *s, enum format format, bool compress,
                                 struct buffer *out) {
    _cleanup_(metrics_freep) struct metrics *m = metrics_new(), *process = metrics_new();
    if (!m || !process)
        return -ENOMEM;
    snapshot_emit(s, m);
    snapshot_emit_process(s, process);
    return metrics_error(m) ?: metrics_error(process) ?: scrape_render((const struct metrics *[]){m, process}, 2, format, compress, out);
}
