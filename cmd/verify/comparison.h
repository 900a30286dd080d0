/* Compares what the daemon would export for a workload with the same events counted alone. */
#pragma once

#include "cmd/verify/trial.h"

/* Adds a comparison to each signal of the plan that has just passed the trial's check. The job is
 * still prepared. */
void comparison_run(struct trial *trial);
