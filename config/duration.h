/* Durations as Prometheus spells them: "0", or whole numbers of y, w, d, h, m, s and ms, in that
 * order, as in "1h30m". */
#pragma once

#include <stdint.h>

/* -EINVAL for bad syntax, -ERANGE past the 292 years that fit in an int64_t. */
int duration_parse(const char *text, uint64_t *ret_ns);
