/* A hypervisor can filter an event: it opens and runs, and counts nothing. So in a virtual machine,
 * a hardware signal has series only once each of its events has counted on some CPU. */
#pragma once

#include "collector/perf/health/faults.h"
#include "collector/perf/setup.h"

/* What each event has counted so far. It goes by encodings, and so outlasts plans and reloads. */
struct event_history;

struct event_history *event_history_new(void); /* released with free(); NULL without memory */

/* Notes which events have counted in the period that the CPUs and `uncore` have just read. */
void event_history_add_period(struct event_history *history, const struct setup *setup,
                              const struct cpu_counters *uncore, size_t n_uncore);

/* Gives each signal of the plan its fault. Socket and cache signals are under core type 0. */
void event_history_find_faults(struct event_history *history, const struct setup *setup,
                               enum signal_fault ret[PLAN_MAX_CORE_TYPES][PLAN_MAX_SIGNALS]);
