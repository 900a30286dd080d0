/* The worker on this machine. It is a fork of this process, so it runs the job on the same CPU and
 * over the same physical memory as when each signal was counted alone. */
#pragma once

#include "cmd/verify/runner.h"

/* A runner's `new_worker`. */
int worker_new_native(struct runner *runner, const char *mount, struct worker **ret,
                      struct problem *problem);
