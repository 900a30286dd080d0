/* Keeping the daemon itself, and so its timers, off the CPUs that the configuration excludes. */
#pragma once

#include "base/cpuset.h"

/* The CPUs on which this process may run; none if the kernel will not say. */
void affinity_get(struct cpuset *ret);

/* Runs on `allowed` less `excluded`. Says so if that cannot be done. */
void affinity_avoid(const struct cpuset *allowed, const struct cpuset *excluded);
