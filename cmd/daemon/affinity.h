/* Keeping the daemon itself, and so its timers, off the CPUs that it is to leave alone. */
#pragma once

#include "collector/host/host.h"

struct affinity {
    struct cpuset allowed;  /* as the process was started */
    struct cpuset excluded; /* those that it keeps off now */
};

void affinity_init(struct affinity *affinity);

/* Moves this process off the CPUs that host_excludes(), and back to those that it no longer does.
 * Logs it if that cannot be done. Returns whether the excluded CPUs have changed. */
bool affinity_update(struct affinity *affinity, const struct host *host,
                     const struct config *config);
