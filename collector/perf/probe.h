/* What a plan needs to know of the PMU, and the catalog cannot say. */
#pragma once

#include "collector/perf/plan/plan.h"

/* A hypervisor may offer fewer counters than its CPU has, and no file says so. This grows a
 * disabled group on `cpu` until the kernel refuses it. The kernel checks a group against an empty
 * PMU, so other users neither matter nor notice. Gives zeros if it cannot tell. */
struct plan_pmu_size probe_pmu_size(struct kernel *kernel, const struct host_core_type *type,
                                    int cpu);

/* KVM's mediated PMU hands the counters to a virtual machine while it runs. Such a machine cannot
 * start while any core event would count its work, so ours must then have exclude_guest set.
 * Returns what a plan must do about that as things are now: a plan_guests, or an error. */
int probe_guests(struct kernel *kernel, const struct host *host);
