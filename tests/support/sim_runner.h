/* A runner for verify on a simulated machine, which does each job as an ideal core would. */
#pragma once

#include "cmd/verify/verify.h"
#include "tests/sim/sim.h"

struct sim_runner {
    struct runner runner;
    struct sim *sim;
    struct job job;
    struct cpuset used_cpus;
    unsigned prepared, workers_made;

    /* What a test may change. */
    const char *config; /* YAML */
    int wrong_signal;   /* the hardware sees `wrong_factor` times as many of these */
    double wrong_factor;
    double cpu_share, worker_share; /* of the CPU */
    unsigned disturbed_workers;     /* the first so many count twice as much of everything */
    bool has_memory_directory;      /* a streaming store first reads its line from DRAM */
    bool refuses_memory, refuses_cgroups;
};

struct sim_runner sim_runner_on(struct sim_machine machine);

/* Runs verify, and frees the machine. */
struct verify_report *sim_runner_verify(struct sim_runner *r);

/* Prints the report if it fails. */
void assert_verdict(const struct verify_report *report, size_t core, int signal,
                    enum verify_verdict wanted);
