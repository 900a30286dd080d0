/* KVM's mediated PMU hands the counters to a virtual machine while it runs. Such a machine cannot
 * start while any core event would count its work, so ours must then have exclude_guest set. */
#pragma once

#include "collector/perf/state.h"

/* What the plan must do about virtual machines, as things are now. */
enum plan_guests kvm_guests(struct sampler *s);

/* Sets each station's `has_hidden_guest`, and asks for a new plan if KVM has come or gone. */
void kvm_note_period(struct sampler *s);
