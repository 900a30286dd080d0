/* Finding out how many counters a PMU really has. A hypervisor may offer fewer than its CPU does,
 * and no file says so. */
#pragma once

#include "collector/perf/plan/plan.h"

/* Grows a disabled group on `cpu` until the kernel refuses it. The kernel checks a group against an
 * empty PMU, so other users neither matter nor notice. Gives zeros if it cannot tell. */
struct plan_pmu_size probe_pmu_size(struct kernel *kernel, const struct host_core_type *type,
                                    int cpu);
