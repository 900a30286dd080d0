/* Grades the signals of one core type. */
#pragma once

#include "cmd/verify/measure.h"
#include "cmd/verify/report.h"
#include "cmd/verify/workloads.h"

/* Runs the workloads, and gives each signal its checks, comparisons and verdict. A signal that has
 * a reason cannot be counted, and is left alone. The job in `c` is ignored. */
void grade_signals(const struct measure_context *c, const struct environment *env,
                   struct graded_signal signals[SIGNAL_COUNT]);
