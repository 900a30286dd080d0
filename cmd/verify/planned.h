/* Measures a job as the daemon would: in a cgroup, with every signal of the plan open at once, the
 * groups rotating and the scheduler hook loaded. */
#pragma once

#include "cmd/verify/meter.h"

struct planned_counts {
    /* What the caller fills in. */
    bool is_wanted[SIGNAL_COUNT];
    double run_ns; /* about how long the job's operations take */

    /* The cgroup's count for each run of the job, or why there is none. */
    struct measurement counts[SIGNAL_COUNT];
    double own_share; /* of the CPU, while the job ran */
};

/* The runner has prepared `job`. A signal that the plan turns out to lack is wanted no longer. */
void planned_measure(struct meter *meter, const struct job *job, const char *microarch,
                     struct planned_counts *counts);
