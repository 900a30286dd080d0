#include "daemon/affinity.h"

#include <errno.h>
#include <sched.h>

#include "base/log.h"

/* On the 64-bit machines that we run on, a cpuset's words are the kernel's own mask. */

void affinity_get(struct cpuset *ret) {
    *ret = (struct cpuset){0};
    sched_getaffinity(0, sizeof(ret->words), (cpu_set_t *)ret->words);
}

void affinity_avoid(const struct cpuset *allowed, const struct cpuset *excluded) {
    struct cpuset wanted = *allowed;
    CPUSET_FOREACH (cpu, excluded)
        cpuset_remove(&wanted, cpu);
    if (sched_setaffinity(0, sizeof(wanted.words), (cpu_set_t *)wanted.words) < 0)
        log_warning("cannot keep the daemon itself off the CPUs of cpus.exclude: %s",
                    errno == EINVAL ? "it may run on no others" : strerror(errno));
}
