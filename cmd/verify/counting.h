/* The collector as verify uses it: moved from one selection of signals to the next, and read from
 * the metric table just as the daemon would export it. */
#pragma once

#include "collector/collector.h"

struct counting;

/* Starts with every signal on every CPU that `config` allows, so that the table tells what the host
 * has. `kernel` and `config` must outlive the result. */
int counting_new(struct kernel *kernel, const struct config *config, struct counting **ret,
                 struct problem *problem);
void counting_free(struct counting *c);
DEFINE_CLEANUP(struct counting *, counting_free)

/* Counts one signal, so that nothing rotates: on `cpu`, unless it is a socket's or a cache's. */
int counting_select_signal(struct counting *c, int signal, int cpu, struct problem *problem);

/* Counts the configured signals, with the scheduler hook, on one CPU and for one cgroup. */
int counting_select_plan(struct counting *c, int cpu, const char *cgroup, struct problem *problem);

int counting_sample(struct counting *c, struct problem *problem);

/* The totals as of the last call above, if it succeeded. */
const struct metrics *counting_table(const struct counting *c);

/* For collector_deadline() and collector_run(). */
struct collector *counting_collector(const struct counting *c);
