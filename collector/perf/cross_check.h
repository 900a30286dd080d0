/* Some kernels do not know that certain events count only on the lower counters. The plan gets them
 * those, but another program's events can take their place, and nothing tells of it but the counts.
 */
#pragma once

#include "collector/perf/station.h"

/* Compares the period's DRAM loads with its L3 misses, and sets the station's `is_misplaced`. */
void cross_check(const struct plan *plan, struct station *station);
