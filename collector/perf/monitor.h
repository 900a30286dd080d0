/* Carries out a plan: opens its groups, ends each period, and keeps the totals. */
#pragma once

#include "collector/cgroups/view.h"
#include "collector/perf/limits.h"

struct monitor;

/* The arguments must outlive it. NULL without memory. */
struct monitor *monitor_new(struct kernel *kernel, struct cgroup_view *cgroups,
                            const struct limits *limits);
void monitor_free(struct monitor *m);

const struct setup *monitor_setup(const struct monitor *m);

/* `config` must last until the next call. Say if its signals differ from the last one's. */
void monitor_set_config(struct monitor *m, const struct config *config, bool has_other_signals);

/* Finds the CPUs and PMUs as they are now. */
int monitor_discover_host(struct monitor *m, struct problem *problem);

/* Takes `plan` over, even on failure. CPUs whose groups stay the same go on counting. The others
 * are closed after a last reading. */
int monitor_set_plan(struct monitor *m, struct plan *plan, uint64_t spare_descriptors,
                     bool is_paused);

/* Open what the plan has for one CPU, unless that is open; and all the uncore PMUs. */
int monitor_open_cpu(struct monitor *m, size_t core_type, int cpu, struct open_failure *failure);
int monitor_open_uncore(struct monitor *m, const struct group_set **failed,
                        struct open_failure *failure);

/* Starts every CPU that is open. */
void monitor_start(struct monitor *m);

/* Stops every CPU after a last reading, so that the next start chooses the driver afresh. */
void monitor_stop(struct monitor *m);

/* Moves from a lesser cgroup mode to the configured one, if that works now. Unless `at_once`, it
 * tries only now and then. */
void monitor_retry_mode(struct monitor *m, bool at_once);

/* Reads everything that is counting, checks its health, and adds it to the totals. */
void monitor_end_period(struct monitor *m);

/* Whether something has broken or been outgrown that a new plan and a start would put right. */
bool monitor_needs_plan(const struct monitor *m);

/* Logs the signals whose status has changed, and restores the series of those that count again. */
void monitor_update_statuses(struct monitor *m);

uint64_t monitor_rotation_deadline(const struct monitor *m);
void monitor_rotate(struct monitor *m);

/* Clears the totals of custom signals that the plan no longer has. */
void monitor_drop_unused_totals(struct monitor *m);

void monitor_emit(const struct monitor *m, struct metrics *table);
void monitor_emit_health(const struct monitor *m, struct metrics *table);
