/* What this machine is: its online CPUs and where they sit. */
#pragma once

#include "base/cpuset.h"
#include "base/problem.h"
#include "collector/kernel/kernel.h"

struct host_cpu {
    int core, socket, numa_node;
    int l3_cache; /* the id of its level 3 cache, or -1 */
};

struct host {
    struct cpuset online;
    unsigned n_possible;   /* one more than the highest possible CPU */
    struct host_cpu *cpus; /* n_possible of them; meaningful for those online */
};

int host_discover(struct kernel *kernel, struct host **ret, struct problem *problem);
void host_free(struct host *host);
DEFINE_CLEANUP(struct host *, host_free)

/* Says why perf_event_open gave `error` (-EACCES, -EPERM or -ENOSYS) and what to do about it:
 * a missing capability, perf_event_paranoid or a seccomp filter. Returns `error`. */
int host_explain_denial(struct kernel *kernel, int error, struct problem *problem);
