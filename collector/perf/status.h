/* How each signal fares, over all the CPUs of a kind. */
#pragma once

#include "collector/perf/state.h"

/* The plan's word on the signal, overridden by the worst that any station has found. */
struct snapshot_source status_of(const struct sampler *s, size_t core_type, size_t signal);

/* Logs the statuses that have changed since the last call, one line for each reason. */
void status_report(struct sampler *s);

/* Fails, with the cause and the remedy, if nothing is counted because it is not allowed. */
int status_check_permitted(const struct sampler *s, struct problem *problem);
