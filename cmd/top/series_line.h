/* One series in Prometheus's text format. */
#pragma once

#include "collector/metrics/table.h"

#define SERIES_MAX_LABELS 32

struct series_line {
    char *name;
    struct label labels[SERIES_MAX_LABELS + 1]; /* unescaped; an empty one ends them */
    double value;
};

/* Cuts `text` up in place, and points into it. Any text is safe; -EBADMSG if it is no series. */
int series_line_parse(char *text, struct series_line *line);

/* Empty if there is no such label. */
const char *series_line_label(const struct series_line *line, const char *name);
