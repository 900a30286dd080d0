/* Why a signal whose events are open has no series. */
#pragma once

#include "collector/metrics/signal_reports.h"

/* Where several hold, the last is reported. */
enum signal_fault {
    FAULT_NONE,
    FAULT_NOT_YET_COUNTED,
    FAULT_NEVER_COUNTED,
    FAULT_FILTERED,
    FAULT_FELL_SILENT,
    FAULT_BESIDE_CGROUP_EVENTS,
    FAULT_GUEST_HAS_PMU,
    FAULT_MISPLACED,
    FAULT_TOO_HIGH,
    FAULT_BARELY_COUNTS,
    FAULT_STARVED,
    FAULT_COUNT,
};

struct fault_description {
    enum signal_status status;
    /* Its counts are wrong, and must stay out of the totals. Otherwise they are zeros, which will
     * prove true if the event ever counts. */
    bool withdraws;
    const char *reason; /* with the remedy */
};

extern const struct fault_description fault_descriptions[FAULT_COUNT];
