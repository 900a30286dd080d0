/* The lines under the live table that say what each row's trouble is, and where. */
#pragma once

#include "cmd/top/layout.h"

#define REMARKS_MAX_LINES 64

/* Each line is escaped and styled, and fits the width. Zero is valid. */
struct remarks {
    struct buffer lines[REMARKS_MAX_LINES];
    int n;
};

struct remarks_frame {
    int width, max_lines;
    const struct layout *layout; /* for its styles */
    double now;                  /* Unix time */
};

/* The most urgent come first, and otherwise they follow the rows' order. */
void remarks_fill(struct remarks *remarks, const struct table *table,
                  const struct remarks_frame *frame);
void remarks_done(struct remarks *remarks);
