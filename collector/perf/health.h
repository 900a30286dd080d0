/* Telling counters that work from those that only seem to. */
#pragma once

#include "collector/perf/state.h"

/* Sets each station's `busy_ns` from /proc/stat. With the hook, that knows it instead. */
void health_read_busy_time(struct sampler *s);

/* Takes the first reading for stations that have none. */
void health_start_busy_time(struct sampler *s);

/* Judges what takes more than one station to tell. Call it once all are read, before
 * health_judge() for the CPUs. */
void health_judge_shared(struct sampler *s);

/* Goes over the station's latest period, and withdraws or restores its lanes. */
void health_judge(const struct plan *plan, struct station *station);

/* Whether the group has waited in vain for long enough to be sure. */
bool health_group_is_starved(const struct station *station, size_t group);

/* For a signal that the station counts. It has series only with FAULT_NONE and STATUS_COUNTING. */
enum signal_fault health_fault(const struct station *station, size_t signal);
enum signal_status health_of_signal(const struct station *station, size_t signal);
