/* Taking turns on the counters. Left to the kernel, that would starve other users of the PMU and
 * wake idle CPUs hundreds of times a second. */
#pragma once

#include "collector/perf/state.h"

/* The part of the overhead budget that rotation may use, where there is any. */
#define ROTATION_BUDGET_SHARE 0.2

size_t rotation_group_count(const struct group_set *set);

/* When rotation_run() is next due; UINT64_MAX if nothing rotates. */
uint64_t rotation_deadline(const struct sampler *s);
void rotation_run(struct sampler *s, uint64_t now);

/* Learns from the station's latest period whether its CPU is idle. */
void rotation_note_load(struct station *station);
