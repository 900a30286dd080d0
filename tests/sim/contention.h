/* Programs that compete for the simulated machine's L3 caches and DRAM. A program says what it
 * asks of memory; its misses, stalls and speed follow from that and from what runs beside it. */
#pragma once

#include "tests/sim/sim.h"

/* Data that is read at random. */
struct sim_region {
    double megabytes;
    double share; /* of the lines that the program asks the L3 for */
};

/* The tasks of one program that share an L3 also share their data in it. */
struct sim_program {
    double core_cpi;    /* cycles an instruction, if nothing missed L2 or the TLB */
    double lines_pki;   /* that it asks the L3 for, in a thousand instructions */
    double prefetched;  /* the share of those lines that no load waits for or counts as a miss */
    double parallelism; /* loads that wait at once; 1 */
    struct sim_region regions[2]; /* the rest of its lines are streamed, and never used again */

    double walks_pki;  /* page walks in a thousand instructions, if it had no huge page */
    double huge_share; /* of its memory */
    int node;          /* that holds its memory */
    double away_share; /* of its memory that is on the next node instead */
};

/* Zero gives the default that each comment names. */
struct contention_limits {
    double l3_megabytes;     /* of each cache; 8 */
    double gigabytes_second; /* that each node's DRAM can deliver; 30 */
};

struct contention;

struct contention *contention_new(struct sim *sim, const struct contention_limits *limits);
void contention_free(struct contention *c); /* its tasks keep their last rates */
DEFINE_CLEANUP(struct contention *, contention_free)

/* Starts a task that runs `program`, which must outlive it and may be changed at any time. */
struct sim_task *contention_spawn(struct contention *c, const struct sim_work *work,
                                  const struct sim_program *program);
/* Adds a program that keeps `cpu` busy without being a task, as in another virtual machine. */
void contention_add_unseen(struct contention *c, int cpu, const struct sim_program *program);
/* Ends all that run the program. */
void contention_stop(struct contention *c, const struct sim_program *program);

/* Finds the steady state of the programs where they run now, and gives each task its rates in it.
 * Those hold until the next call. */
void contention_settle(struct contention *c);
