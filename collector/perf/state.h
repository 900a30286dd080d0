/* The sampler's insides, shared by the files of this folder. */
#pragma once

#include "base/log.h"
#include "collector/cgroups/cgroups.h"
#include "collector/perf/confirm.h"
#include "collector/perf/sampler.h"
#include "collector/perf/station.h"
#include "collector/perf/unread.h"

/* A socket or a shared cache, over all the PMU instances that count for it. */
struct unit {
    enum signal_scope scope;
    int socket, cache;
    struct account *account;
    double enabled_ns;
    uint64_t settled_ns; /* when its totals were last brought up to date */
};

struct sampler {
    struct kernel *kernel;
    const struct config *config;
    struct catalog *catalog;
    struct host *host;
    struct plan *plan;
    struct plan_limits limits;
    struct columns columns;
    struct ledger ledger;

    /* By CPU; NULL for one never seen online. Its account outlasts its counters. */
    struct station **stations;
    size_t n_stations;

    /* units.c: a station for each of the plan's units, and the totals that they add to. */
    struct station *unit_stations;
    size_t n_unit_stations;
    struct unit *uncore;
    size_t n_uncore;

    /* attribution.c */
    enum cgroup_mode mode; /* in use; never CGROUP_MODE_AUTO */
    bool mode_is_chosen;
    struct cgroup_hierarchy hierarchy;
    uint64_t retry_ns, retry_wait_ns; /* for the configured mode, while a lesser one is in use */
    /* They outlast the mode, and hold the cgroups' totals. `other_tree` is not in use. */
    struct cgroup_tree *tree, *other_tree;
    double freed_hidden_seconds;
    struct fallback *fallback;

    /* hook_books.c */
    struct hook_params hook;
    struct unread unread;
    unsigned half; /* that the CPUs are writing to */
    bool hook_has_overflowed;
    uint64_t hook_grows_after_ns;
    bool hook_has_leftovers; /* tallies that another plan would misread; it must be loaded afresh */

    /* confirm.c. Socket and cache signals are under core type 0. */
    uint8_t shared_faults[PLAN_MAX_CORE_TYPES][PLAN_MAX_SIGNALS]; /* on every CPU of the kind */
    struct event_records event_records;

    /* sampler.c and replan.c */
    uint64_t next_sample_ns, next_collection_ns;
    bool needs_plan;
    uint64_t spare_descriptors; /* that the limit leaves for the fallback */
    bool split_in_vain;         /* something starved that could not be split any further */
    uint64_t unsplit_ns, unsplit_wait_ns;
    struct plan_pmu_size pmu_sizes[PLAN_MAX_CORE_TYPES]; /* as probed */
    bool guests_are_refused; /* the kernel opens core events only with exclude_guest */
    bool has_warned_of_driver;
    uint64_t random;
    struct snapshot_health health;
    struct log_limit log_limit;
    uint8_t reported[PLAN_MAX_CORE_TYPES][PLAN_MAX_SIGNALS]; /* the status last logged */

    /* snapshot_builder.c */
    struct snapshot snapshot;
    char *snapshot_memory;
    size_t snapshot_capacity;
};

/* The started station of the first CPU from *cpu on, which it advances; NULL after the last. */
static inline struct station *next_station(const struct sampler *s, size_t *cpu) {
    while (*cpu < s->n_stations) {
        struct station *station = s->stations[(*cpu)++];
        if (station && station->is_started)
            return station;
    }
    return NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared */
#define STATION_FOREACH(name, s)                                                                   \
    for (size_t cpu_ = 0, once_ = 1; once_; once_ = 0)                                             \
        for (struct station * name; (name = next_station(s, &cpu_));)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Ends a period: reads every started station, judges its health and settles the books. */
void sampler_collect(struct sampler *s);
