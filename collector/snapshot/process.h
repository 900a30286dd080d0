/* What the calling process uses, for the process_* series. */
#pragma once

#include "collector/snapshot/snapshot.h"

/* Adds this process's CPU time, memory and open descriptors to `process`, and raises `max_fds` to
 * its limit. The CPU time includes children that were waited for, so the total does not fall when
 * a server is replaced. What /proc/self does not give is left as it was. */
void snapshot_process_add_self(struct snapshot_process *process);
