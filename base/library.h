/* Loading a shared library only when it is needed, so that a default daemon never maps it.
 *
 *     static struct { LIBRARY_FUNCTION(pfm_initialize); } pfm;
 *     static const struct library_symbol symbols[] = {LIBRARY_SYMBOL(pfm, pfm_initialize), {0}};
 *
 * After library_load(), call pfm.pfm_initialize(). The library's header gives each its type. */
#pragma once

#include "base/problem.h"

struct library_symbol {
    const char *name;
    void *pointer; /* to the function pointer that receives it */
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared */
#define LIBRARY_FUNCTION(name) __typeof__(name) *name
#define LIBRARY_SYMBOL(functions, name)                                                            \
    { #name, &(functions).name }

/* Loads `soname` for the life of the process, and resolves `symbols`, which end with an empty one.
 * It may be called again. -ELIBACC if that fails; the problem then asks for Debian's `package`. */
int library_load(const char *soname, const char *package, const struct library_symbol *symbols,
                 struct problem *problem);
