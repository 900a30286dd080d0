/* Chooses the driver: that of the configured mode or, while the host refuses it, a lesser one. */
#pragma once

#include "collector/perf/attribution/driver.h"

struct attribution;

/* NULL without memory. */
struct attribution *attribution_new(const struct setup *setup, struct cgroup_view *cgroups,
                                    struct deltas *deltas);
void attribution_free(struct attribution *a);

/* The driver in use; never NULL. */
struct driver *attribution_driver(const struct attribution *a);

/* Chooses a driver unless one is in use, and has it start every open CPU. What the host refuses is
 * logged. After a failure, stop and then call attribution_start_lesser() with its `problem`. */
int attribution_start(struct attribution *a, struct problem *problem);
void attribution_start_lesser(struct attribution *a, const struct problem *problem);

/* Stops every CPU and unloads the driver. What was counted since the last reading is lost. */
void attribution_stop(struct attribution *a);
void attribution_stop_cpu(struct attribution *a, struct cpu_counters *cpu, bool is_closing);

/* While a lesser driver is in use, tries to load the configured one: now and then, or `at_once`.
 * If it returns true, stop and start to change over. */
bool attribution_try_configured(struct attribution *a, bool at_once);

/* Whether the driver in use is that of the configured mode. */
bool attribution_is_as_configured(const struct attribution *a);

/* Adds the series on the cost of attribution, and on the cgroups that it misses. */
void attribution_emit_health(const struct attribution *a, struct metrics *table);
