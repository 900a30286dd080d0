/* The L3 caches, and who filled each in the latest period. */
#pragma once

#include "collector/perf/neighbours/recent.h"
#include "collector/perf/setup.h"

/* Besides a cgroup's own workload, these include each that made a tenth of the others' fills. */
#define CACHE_LEADERS 11

/* The cgroups that have one `workload` label, found by its hash. */
struct tenant {
    struct recent_link link;
    double fills; /* a sum in the making; zero between steps */
    char name[];
};

/* A stay of a cgroup on one of a cache's CPUs. */
struct visit {
    struct cache *cache; /* NULL if its CPU's L3 is unknown */
    struct tenant *tenant;
    double ns, fills;
    double tenant_fills; /* by all of its workload in that cache */
    struct visit *next_in_cache, *next_of_cgroup;
};

struct leader {
    struct tenant *tenant;
    double fills;
};

struct cache {
    int socket, id;
    bool has_counts, has_gap; /* some CPU has counted fills; some CPU should, but does not */
    double fills;
    struct visit *visits;
    struct leader leaders[CACHE_LEADERS]; /* the largest first */
    size_t n_leaders;
    double cgroup_ns; /* a sum in the making; zero between steps */
};

/* Zero is valid. */
struct caches {
    struct cache *all, **of_cpu;
    size_t n;
    unsigned plan_number;
};

void caches_done(struct caches *caches);

/* Empties the caches, and sets each CPU's `fills_signal`. */
int caches_begin_period(struct caches *caches, const struct setup *setup);

void cache_add_visit(struct cache *cache, struct visit *visit);

/* Sets the leaders, and each visit's `tenant_fills`. */
void cache_sum_by_tenant(struct cache *cache);

static inline bool cache_is_measured(const struct cache *cache) {
    return cache && cache->has_counts && !cache->has_gap;
}
