/* Measures signals while a job runs: one alone on its CPU, or all of the daemon's in a cgroup. */
#pragma once

#include "cmd/verify/counting.h"
#include "cmd/verify/runner.h"

#define MEASURE_CPU_TAKEN "other work kept taking CPU %d; choose a quiet one with taskset"

struct measure_context {
    struct kernel *kernel;
    const struct config *config;
    struct counting *counting;
    struct runner *runner;
    const char *microarch; /* of the job's CPU */
    struct job job;        /* the runner has prepared it */
};

struct measurement {
    double count;          /* in one pass of the job; NaN if there is no trustworthy figure */
    struct problem reason; /* why there is none */
    bool is_implausible;   /* the reason is that the signal has STATUS_IMPLAUSIBLE */
    double nanoseconds;    /* alone: how long the pass took */
    double coverage;       /* in a cgroup */
};

/* Background traffic is taken off a socket's or a cache's count, if it is small beside that count
 * or beside `least`, the lowest that a correct counter would give. */
void measure_alone(const struct measure_context *c, int signal, double least,
                   struct measurement *ret);

/* Measures the signals that are `wanted` as the daemon would: with its whole plan open, the groups
 * rotating and the scheduler hook loaded. Clears `wanted` for those that the plan lacks. `pass_ns`
 * is about how long one pass takes. Returns the lowest share of the CPU that the job had. */
double measure_in_cgroup(const struct measure_context *c, double pass_ns, bool wanted[SIGNAL_COUNT],
                         struct measurement ret[SIGNAL_COUNT]);
