/* Measures one signal over one run of a job, as the daemon would export it. */
#pragma once

#include "cmd/verify/verify.h"
#include "collector/collector.h"
#include "collector/metrics/levels.h"

#define METER_CPU_TAKEN "other work kept taking CPU %d; choose a quiet one with taskset"

struct meter {
    struct kernel *kernel;
    struct runner *runner;
    struct collector *collector;
    struct metrics *table;
    const struct config *base;
    /* The sampler holds on to one while it is offered the other. */
    struct config configs[2];
    unsigned current;
    char cgroup[64], *include[1]; /* what `cgroups.include` points to */
};

struct measurement {
    double count; /* NaN if there is no trustworthy figure */
    double nanoseconds;
    double coverage;  /* in a cgroup, the share of its CPU time for which the signal was counted */
    bool implausible; /* the sampler itself disowned the counter */
    char reason[VERIFY_REASON_SIZE];
};

/* Starts with every signal on every CPU that `base` allows, so that the table tells what the host
 * has. The meter must not move afterwards. */
int meter_start(struct meter *meter, struct problem *problem);
void meter_done(struct meter *meter);

/* The runner has prepared `job`. Background traffic is taken off a socket's or a cache's count,
 * if it is small beside that count or beside `least`, what an honest counter would show. */
void meter_measure(struct meter *meter, const struct job *job, const char *microarch, int signal,
                   double least, struct measurement *ret);

/* Moves the sampler to the daemon's plan, with the scheduler hook, on one CPU and for one cgroup.
 */
int meter_use_plan(struct meter *meter, int cpu, const char *cgroup, struct problem *problem);

/* Fails with -EBUSY unless the signal is being counted, be it with nothing to show yet. Sets
 * `result->implausible`. */
int meter_check_status(const struct signal_report *report, struct measurement *result,
                       struct problem *problem);

/* Leaves `result` without a figure. */
void meter_give_up(struct measurement *result, const char *reason);

/* Fills `table` with the collector's totals. */
int meter_read(struct meter *meter, struct problem *problem);
