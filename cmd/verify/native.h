/* Runs the jobs on this machine. They are the load under test, so they bypass the kernel seam. */
#pragma once

#include "cmd/verify/runner.h"

/* Free it with free(). */
int runner_new_native(struct runner **ret);
