/* The sampler wakes to a cold cache, so its walks over the cgroups ask for their data early. */
#pragma once

#include <stddef.h>

#define CACHE_LINE 64

static inline void prefetch(const void *memory, size_t size) {
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)memory + at);
    __asm__ volatile(""); /* or gcc finds that its caller has no effect, and drops the call */
}
