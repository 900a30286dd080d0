/* A source of metrics. To add one, give it a folder beside this file, define its `source_ops`, and
 * name those in sources.c.
 *
 * The collector calls create() once. With each configuration it calls every source's configure(),
 * and then every source's start(). From then on it calls run() at each sample and each deadline. */
#pragma once

#include "base/problem.h"
#include "collector/cgroups/view.h"
#include "collector/kernel/kernel.h"
#include "collector/metrics/table.h"
#include "config/config.h"

/* The time of a call to run(), on the kernel seam's monotonic clock. */
struct tick {
    uint64_t now_ns;
    bool is_sample; /* emit() follows, so the values should be brought up to date */
    uint64_t next_sample_ns;
    uint64_t yield_ns; /* when the next sample or an earlier source in the list is due */
};

/* `self` is what create() returned. */
struct source_ops {
    /* The arguments outlive the source. NULL without memory. */
    void *(*create)(struct kernel *kernel, struct cgroup_view *cgroups);
    void (*free)(void *self);

    /* Moves to `config`, which lasts until the next call. If any source fails, all are given the
     * earlier configuration again; at start-up, the daemon exits. So fail only for what the user
     * must put right, and have no series for what the host lacks. */
    int (*configure)(void *self, const struct config *config, struct problem *problem);
    /* The last configuration stands. May be NULL. */
    void (*start)(void *self);

    /* When run() is due, apart from the samples; UINT64_MAX for never. */
    uint64_t (*deadline)(const void *self);
    /* Does what is due, which may be nothing. All sources share one thread, so it must be brief. */
    void (*run)(void *self, const struct tick *tick);

    /* Adds what the source has measured to the table. */
    void (*emit)(const void *self, struct metrics *table);
    /* Adds its own costs and losses, which follow every source's measurements. May be NULL. */
    void (*emit_health)(const void *self, struct metrics *table);

    /* Gives up the hardware counters, or takes them back. May be NULL. */
    void (*pause)(void *self, bool paused);
};

/* Defined in sources.c, in the order of their series in a scrape. */
extern const struct source_ops *const source_list[];
extern const size_t n_sources;
