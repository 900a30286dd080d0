#include "cmd/daemon/affinity.h"

#include <sched.h>

#include "base/log.h"

/* On the 64-bit machines that we run on, a cpuset's words are the kernel's own mask. */
bool affinity_update(struct affinity *affinity, const struct host *host,
                     const struct config *config) {
    if (cpuset_count(&affinity->allowed) == 0)
        sched_getaffinity(0, sizeof(affinity->allowed), (cpu_set_t *)affinity->allowed.words);
    struct cpuset excluded, wanted = affinity->allowed;
    host_find_excluded(host, config, &excluded);
    if (memcmp(&excluded, &affinity->excluded, sizeof(excluded)) == 0)
        return false;
    affinity->excluded = excluded;
    cpuset_subtract(&wanted, &excluded);
    if (sched_setaffinity(0, sizeof(wanted), (cpu_set_t *)wanted.words) < 0)
        log_warning("cannot keep the daemon itself off the CPUs of cpus.exclude and nohz_full: %s",
                    errno == EINVAL ? "it may run on no others" : strerror(errno));
    return true;
}
