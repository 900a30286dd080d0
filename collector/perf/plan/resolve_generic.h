/* Built-in signals on a CPU outside the catalog. */
#pragma once

#include "collector/perf/plan/resolution.h"

/* Gives cycles, instructions and the architectural events that the CPU advertises, and rejects any
 * other hardware signal. */
void resolve_generic(const struct resolver *resolver, enum signal_id id, struct resolution *res);
