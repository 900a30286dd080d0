/* Makes one chosen call fail. The linker sends the product's allocations here (see mk/unit.mk), so
 * only one file of a program may include this. */
#pragma once

#include <errno.h>
#include <stdbool.h>

#include "base/macros.h"

enum target {
    SEAM_CALLS,
    ALLOCATIONS,
};

static struct {
    enum target target;
    bool armed; /* false outside the product's code */
    unsigned long countdown;
    bool has_fired;
} fault;

static inline void fail_call(enum target target, unsigned long index) {
    fault.target = target;
    fault.countdown = index;
    fault.has_fired = false;
}

static inline bool fails(enum target target) {
    if (!fault.armed || fault.target != target || fault.countdown-- != 0)
        return false;
    errno = ENOMEM;
    return fault.has_fired = true;
}

/* Returns whether it was armed before. */
static inline bool set_armed(bool armed) {
    bool was_armed = fault.armed;
    fault.armed = armed;
    return was_armed;
}

static inline void restore(const bool *armed) {
    fault.armed = *armed;
}

/* Until the end of the scope. */
#define ARM(value) _cleanup_(restore) bool was_armed = set_armed(value)

#define ARMED(call)                                                                                \
    ({                                                                                             \
        ARM(true);                                                                                 \
        call;                                                                                      \
    })

/* NOLINTBEGIN(bugprone-macro-parentheses): types and parameter lists */
#define WRAP(type, name, parameters, arguments)                                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return fails(ALLOCATIONS) ? NULL : __real_##name arguments;                                \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP(void *, malloc, (size_t n), (n))
WRAP(void *, calloc, (size_t n, size_t size), (n, size))
WRAP(void *, realloc, (void *p, size_t n), (p, n))
WRAP(void *, reallocarray, (void *p, size_t n, size_t size), (p, n, size))
WRAP(char *, strdup, (const char *s), (s))
WRAP(char *, strndup, (const char *s, size_t n), (s, n))
