/* Keeping the daemon itself, and so its timers, off the CPUs that it is to leave alone. */
#pragma once

#include "collector/host/host.h"

/* Zero is a valid start. */
struct affinity {
    struct cpuset allowed;  /* as the process was started */
    struct cpuset excluded; /* those that it keeps off now */
};

/* Moves this process off the CPUs that host_excludes(), and back onto those no longer excluded.
 * Logs it if that cannot be done. Returns whether the excluded CPUs have changed. */
bool affinity_update(struct affinity *affinity, const struct host *host,
                     const struct config *config);
