/* A driver reads the CPUs' counters and says which cgroup each count belongs to. There is one for
 * each value of cgroups.mode: bpf.c, cgroup_events.c and none.c. */
#pragma once

#include "base/log.h"
#include "collector/cgroups/view.h"
#include "collector/perf/deltas.h"
#include "collector/perf/setup.h"

/* The first member of each driver's own state, which starts as zeros and lasts as long as the
 * source. */
struct driver {
    const struct driver_ops *ops;
    const struct setup *setup;
    struct cgroup_view *cgroups;
    struct deltas *deltas;
    struct log_limit log_limit;
    double overhead_seconds; /* that all CPUs have spent in it */
    double overflow_seconds; /* CPU time whose cgroup it had no room to record */
};

struct driver_ops {
    enum cgroup_mode mode;
    const char *name; /* of that mode */
    size_t size;      /* of its state */

    /* Starts each open CPU that is not counting yet. It is called after every new plan. */
    int (*start)(struct driver *d, struct problem *problem);
    /* Reads the period of each CPU that is counting, and adds its deltas. For those in `last`,
     * nothing more will be read. */
    void (*read)(struct driver *d, const struct cpuset *last);
    /* Applies the deltas, once the signals that fail their health checks have been withdrawn. */
    void (*apply)(struct driver *d);

    /* The rest may be NULL. */

    /* Takes what it needs from the kernel, without disturbing the driver in use; gives it back. */
    int (*load)(struct driver *d, const struct cgroup_hierarchy *hierarchy,
                struct problem *problem);
    void (*unload)(struct driver *d);
    /* Whether it must be unloaded and loaded again, as when a new plan has more events. */
    bool (*needs_reloading)(const struct driver *d);
    /* Lets go of a CPU's counters, which may be about to close. */
    void (*stop_cpu)(struct driver *d, struct cpu_counters *cpu, bool is_closing);
    /* The CPU has another active group. */
    int (*rotated)(struct driver *d, const struct cpu_counters *cpu);
    /* Frees what its state holds, after unload(). */
    void (*done)(struct driver *d);

    /* Lowers the fidelity of a signal that it counts differently for cgroups. */
    void (*describe)(const struct group_set *set, size_t signal, struct signal_report *report);
    /* Live cgroups that it does not count by themselves, where that is not the tree's figure. */
    uint64_t (*folded)(const struct driver *d);
    /* One CPU's part of `overhead_seconds`. */
    double (*cpu_overhead_seconds)(const struct driver *d, int cpu);
};

/* Makes the totals of "/", if cgroups are counted, long enough for the plan. */
int driver_reserve_root(struct driver *d);
struct totals *driver_root_totals(const struct driver *d);

/* A series' totals, long enough for the plan; those of "/" if memory has run out. */
struct totals *driver_cgroup_totals(struct driver *d, struct cgroup_series *series);

/* For drivers that read the counters with read(). The first starts each open CPU that is not
 * counting. The second sets each CPU's `busy_ns` from /proc/stat, once all have been read. */
void driver_start_cpus(struct driver *d);
void driver_read_busy_times(struct driver *d);
