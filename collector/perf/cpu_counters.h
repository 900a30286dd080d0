/* One group set that is open on one CPU, and what it counted in the latest period. An uncore PMU is
 * also opened through a CPU, and so each of those has one too.
 *
 *     closed --open()--> open --a driver starts it--> counting
 *        ^-----close()-----^-------a driver stops it------'            */
#pragma once

#include "collector/perf/counters.h"
#include "collector/perf/totals.h"

/* What was seen of a signal, without any estimate. */
struct observation {
    double count;
    double counted_ns;
};

/* Counts in a nanosecond. */
static inline double observed_rate(const struct observation *o) {
    return o->counted_ns > 0 ? o->count / o->counted_ns : 0;
}

/* One signal on one CPU. */
struct cpu_signal {
    size_t in_plan, in_totals; /* its index there */
    const struct formula *formula;
    size_t first_value; /* of its group */

    /* The rest is about the latest period. */
    bool is_withdrawn; /* starved or implausible, so its observations are thrown away */
    bool hides_guest; /* withdrawn as a virtual machine has the PMU, whose work has no known rate */
    /* If the period did not hold a whole rotation, as on an idle CPU, the share of time that its
     * group gets on average; else zero. */
    double expected_coverage;
    double counted_ns;        /* in all the CPU's deltas */
    struct observation added; /* to the CPU's total, less what cgroup events took for cgroups */
};

#define NO_FILLS_SIGNAL SIZE_MAX

struct cpu_counters {
    int cpu;
    size_t core_type;
    struct totals *totals; /* they outlast closing */

    const struct group_set *set; /* NULL while it is closed */
    struct counters *counters;
    size_t active_group; /* the rotating group that is enabled; NO_GROUP if none rotates */
    bool is_counting;
    bool needs_reopening; /* as after the CPU has been offline */

    /* The signals that are open, and then those that are closed for now, as in a pause. */
    struct cpu_signal signals[PLAN_MAX_SIGNALS];
    size_t n_signals, n_closed_signals;
    size_t time_total; /* the index of the total that holds time on a CPU */

    /* The latest period. */
    uint64_t read_ns; /* when it ended */
    uint64_t period_ns;
    int64_t busy_ns;        /* from /proc/stat it is off by up to a tick, which evens out */
    double delta_ns;        /* the time of all its deltas */
    struct reading reading; /* all that was counted, whoever did the work */
    size_t fills_signal;    /* of `signals`, the one that stands for what is asked of the L3 */

    double enabled_ns;     /* all periods so far */
    uint64_t last_rest_ns; /* idle and stolen time at the last reading, plus 1; 0 for none */
    double root_excess_ns, root_excess_fills; /* see attribution/cgroup_events.c */

    /* Other modules' own state for this CPU, released with free(). */
    struct cpu_health *health;
    struct cpu_rotation *rotation;
};

/* Closes it, and frees what it holds. */
void cpu_counters_done(struct cpu_counters *c);

/* Opens the groups of one of the plan's sets, and enables all that do not rotate and one that does.
 */
int cpu_counters_open(struct cpu_counters *c, struct kernel *kernel, const struct plan *plan,
                      const struct group_set *set, const struct total_index *index,
                      struct open_failure *failure);
void cpu_counters_close(struct cpu_counters *c);

/* Lists the signals that a plan has for it. `set` is the plan's, and has the groups that are open.
 */
void cpu_counters_follow_plan(struct cpu_counters *c, const struct plan *plan,
                              const struct group_set *set, const struct total_index *index);

/* Disables the active group, and enables the next one that rotates. */
int cpu_counters_rotate(struct cpu_counters *c);

/* Forgets the sums of the last period. */
void cpu_counters_begin_period(struct cpu_counters *c);

/* Without the hook: starts counting from now, or reads the period since the last call. */
void cpu_counters_start(struct cpu_counters *c, struct kernel *kernel);
void cpu_counters_read(struct cpu_counters *c, struct kernel *kernel);

/* Whether a group that is always enabled was so for much less than `ns`: the CPU went offline. */
bool cpu_counters_were_offline(const struct cpu_counters *c, uint64_t ns);

/* Applies each open signal's formula to an array of values. */
void cpu_counters_observe(const struct cpu_counters *c, const __u64 *values,
                          struct observation *ret);

/* What the latest period saw of a built-in signal; zeros if it is not open. */
struct observation cpu_counters_observed(const struct cpu_counters *c, const struct plan *plan,
                                         enum signal_id id);
