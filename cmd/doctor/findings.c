#include "cmd/doctor/findings.h"

#include <stdarg.h>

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
