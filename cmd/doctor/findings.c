#include "cmd/doctor/findings.h"

#include <stdarg.h>
#include <stdio.h>

#include "cmd/survey/prose.h"

#define TEXT_COLUMN 19

void findings_add(struct findings *f, enum severity severity, const char *subject,
                  const char *format, ...) {
    static const char *const marks[] = {"ok", "note", "warn", "FAIL"};
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof(text), format, args);
    va_end(args);
    buffer_printf(&f->text, "%-5s %-12s ", marks[severity], subject);
    prose_wrap(&f->text, TEXT_COLUMN, text);
    f->has_failure |= severity == SEVERITY_FAILURE;
}

void findings_begin_signals(struct findings *f, const char *microarch, bool were_tried) {
    buffer_printf(&f->text, "\nSignals on %s, as %s:\n", microarch,
                  were_tried ? "tried" : "planned");
}

void findings_end(struct findings *f) {
    buffer_printf(&f->text, "\nThe daemon %s with this configuration and these privileges.\n",
                  f->has_failure ? "cannot run" : "can run");
}
