/* cmocka, with the headers that it expects first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

#include "base/macros.h"

#define UNIT_TEST(name) static void name(__attribute__((unused)) void **state)

/* Fails unless `value` is within the share `tolerance` of `expected`. NaN always fails. */
#define assert_near(value, expected, tolerance)                                                    \
    do {                                                                                           \
        double value_ = (value), expected_ = (expected);                                           \
        if (!(fabs(value_ - expected_) <= fabs(expected_) * (tolerance)))                          \
            fail_msg("%s is %.10g, not within %g of %.10g", #value, value_, (double)(tolerance),   \
                     expected_);                                                                   \
    } while (0)
