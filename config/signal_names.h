/* A signal as people name it: by its own name, or by PAPI's or perf's for the same thing. */
#pragma once

#include "base/problem.h"

/* The signal_id; or -EINVAL, with what to write instead. */
int signal_name_read(const char *name, struct problem *problem);
