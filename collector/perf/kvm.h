/* KVM's mediated PMU hands the counters to a virtual machine while it runs. Such a machine cannot
 * start while any core event would count its work, so ours must then have exclude_guest set. */
#pragma once

#include "collector/perf/plan/plan.h"

/* What a plan must do about virtual machines as things are now: a plan_guests, or an error. */
int kvm_guests(struct kernel *kernel, const struct host *host);
