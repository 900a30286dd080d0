/* Grades the signals of one core type under one workload. */
#pragma once

#include "cmd/verify/measure.h"
#include "cmd/verify/report.h"
#include "cmd/verify/workloads.h"

/* Adds checks and comparisons to the signals that are `selected`. A signal that has a reason cannot
 * be counted, and is left alone. The job in `context` is ignored. */
void grade_workload(const struct measure_context *context, const struct workload *workload,
                    const struct environment *env, const bool selected[SIGNAL_COUNT],
                    struct graded_signal signals[SIGNAL_COUNT]);
