/* One workload on one kind of core. */
#pragma once

#include <stdio.h>

#include "cmd/verify/meter.h"

#define SET_TEXT(array, text) snprintf(array, sizeof(array), "%s", text)

struct trial {
    struct meter *meter;
    struct graded_core *core;
    const struct workload *workload;
    const bool *is_selected; /* for each signal, whether to grade it */
    struct job job;
    const char *obstacle; /* why it cannot run, or NULL */
    bool is_measured[SIGNAL_COUNT];
    struct measurement measurements[SIGNAL_COUNT];
};

/* Adds the workload's checks and comparisons to the core's signals. The caller fills `trial` in as
 * far as `is_selected`. */
void trial_run(struct trial *trial, const struct setting *setting);
