/* The system's clocks. The collector reads them through the kernel seam instead. */
#pragma once

#include <time.h>

#include "base/macros.h"

static inline uint64_t clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static inline uint64_t monotonic_ns(void) {
    return clock_ns(CLOCK_MONOTONIC);
}

static inline uint64_t monotonic_us(void) {
    return monotonic_ns() / NS_PER_US;
}
