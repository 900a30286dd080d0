/* The events that libpfm4 encodes otherwise than their vendor does. */
#pragma once

#include <stdint.h>

struct libpfm_correction {
    const char *tables; /* libpfm4's, with spaces between */
    const char *event, *unit_mask;
    uint64_t config, config1; /* the vendor's */
};

extern const struct libpfm_correction libpfm_corrections[]; /* an empty one ends them */
