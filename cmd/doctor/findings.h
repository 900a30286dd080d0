/* What the doctor's checks have found, as the text of its report. */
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
