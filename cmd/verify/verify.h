/* Grades the counters: runs workloads of known behaviour, and reads them through the collector. */
#pragma once

#include "cmd/verify/report.h"
#include "cmd/verify/runner.h"

/* Grades every built-in signal on one CPU of each core type, and compares the signals of `config`
 * under its plan. Fails if nothing can be counted at all. Free the report with free(). */
int verify_run(struct kernel *kernel, struct runner *runner, const struct config *config,
               struct verify_report **ret, struct problem *problem);
