/* A failure in words, for functions that leave the reporting to their caller. */
#pragma once

#include "base/macros.h"

struct problem {
    char text[768]; /* the cause and, where there is one, the remedy */
};

/* Fills `problem`, unless it is NULL, and returns `error` (a negative errno). */
int problem_set(struct problem *problem, int error, const char *format, ...) PRINTF_LIKE(3);
