/* What the doctor's checks have found. Only findings.c knows how that is laid out. */
#pragma once

#include "base/buffer.h"

enum severity {
    SEVERITY_OK,
    SEVERITY_NOTE,    /* worth knowing; nothing is lost */
    SEVERITY_WARNING, /* the daemon runs, with less than it could have */
    SEVERITY_FAILURE, /* the daemon does not start */
};

/* Zero is a valid start. The owner frees `text`. */
struct findings {
    struct buffer text;
    bool has_failure;
};

void findings_add(struct findings *f, enum severity severity, const char *subject,
                  const char *format, ...) PRINTF_LIKE(4);

/* The findings that follow are on one core type's signals: as the trial found them, or as planned.
 */
void findings_begin_signals(struct findings *f, const char *microarch, bool were_tried);

/* Adds whether the daemon can run. */
void findings_end(struct findings *f);
