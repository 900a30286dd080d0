/* The lines of the Prometheus text format. */
#pragma once

#include "collector/metrics/table.h"

enum {
    SERIES_MAX_LABELS = 32
};

struct series_line {
    char *name;
    struct label labels[SERIES_MAX_LABELS + 1]; /* unescaped; an empty one ends them */
    size_t n_labels;
    double value;
};

/* Takes the next series from `*text`, which it cuts up in place. 1 for a series; 0 at the end;
 * -EBADMSG for a malformed line, or a last one without its newline. */
int series_line_next(char **text, struct series_line *ret);

/* Empty if there is no such label. */
const char *series_line_label(const struct series_line *line, const char *name);
