#include "base/problem.h"

#include <stdarg.h>

int problem_set(struct problem *problem, int error, const char *format, ...) {
    if (!problem)
        return error;
    va_list args;
    va_start(args, format);
    vsnprintf(problem->text, sizeof(problem->text), format, args);
    va_end(args);
    return error;
}
