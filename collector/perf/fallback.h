/* Charging cgroups without BPF, through the kernel's cgroup events. These include descendants, so
 * only cgroups that do not nest get them, and "/" takes whatever else the CPUs counted. */
#pragma once

#include "collector/perf/state.h"

/* Sets s->fallback. */
int fallback_new(struct sampler *s);
void fallback_free(struct fallback *fallback);

/* Has events open on the busiest cgroups, as far as the descriptor budget goes. */
void fallback_open(struct sampler *s);

/* Closes the events that mirror a station's. */
void fallback_forget(struct sampler *s, const struct station *station);

/* Enter the work of a station that has been read, and its cgroups', in the ledger. Once that is
 * settled, give "/" the rest. */
void fallback_collect(struct sampler *s, struct station *station);
void fallback_settle(struct sampler *s);

/* Between those two, once every station is entered: gives the cgroups the CPU time of cpu.stat. */
void fallback_take_cpu_time(struct sampler *s);

/* Marks a signal as approximate, with the reason, if cgroup events count it differently. */
void fallback_describe(const struct group_set *set, size_t signal, struct snapshot_source *formula);

/* Live cgroups that have no events of their own. */
uint64_t fallback_folded(const struct sampler *sampler);
