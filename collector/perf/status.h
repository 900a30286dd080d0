/* How each signal fares, over all the CPUs of a core type. */
#pragma once

#include "collector/perf/uncore.h"

/* What the plan says of the signal, unless some CPU or uncore PMU has found a fault. */
struct signal_report status_of(const struct setup *setup, const struct uncore *uncore,
                               size_t core_type, size_t signal);

/* What the log last said of each signal. Zero is a valid start. */
struct status_log {
    enum signal_status logged[PLAN_MAX_CORE_TYPES][PLAN_MAX_SIGNALS];
    bool has_warned_of_driver;
};

/* Logs the statuses that have changed since the last call, one line for each reason. */
void status_log_changes(struct status_log *log, const struct setup *setup,
                        const struct uncore *uncore);

/* Call this when the signals are about to get other indexes in the plan. */
void status_log_forget_signals(struct status_log *log);
