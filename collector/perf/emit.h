/* Writes the totals of CPUs, cgroups, sockets and caches, and the signals' statuses, to the table.
 */
#pragma once

#include "collector/perf/attribution/driver.h"
#include "collector/perf/uncore.h"

void emit_totals(const struct driver *driver, const struct uncore *uncore, struct metrics *table);
