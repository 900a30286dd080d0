/* Counters that belong to a socket or a shared cache. Each PMU is read, checked and estimated like
 * a CPU. The PMUs of one socket or cache are then summed, and never charged to a cgroup. */
#pragma once

#include "collector/perf/deltas.h"
#include "collector/perf/health/health.h"

/* A socket or a cache. */
struct uncore_domain {
    enum signal_scope scope;
    int socket, cache;
    struct totals *totals;
    double enabled_ns;
    uint64_t updated_ns;
};

/* One signal over the open PMUs of one domain, in the latest period. */
struct uncore_sum {
    size_t n_pmus;
    size_t lead;             /* the signal that leads its group */
    enum signal_fault fault; /* the worst */
    bool is_measured;        /* by every PMU */
    double count, counted_ns, period_ns;
};

struct uncore;

struct uncore *uncore_new(const struct setup *setup,
                          struct health *health); /* NULL without memory */
void uncore_free(struct uncore *uncore);

/* Opens and starts each of the plan's PMUs whose hardware is there. On failure none is open, and
 * *failed may be the group set at fault. */
int uncore_open(struct uncore *uncore, const struct group_set **failed,
                struct open_failure *failure);
/* The totals stay. */
void uncore_close(struct uncore *uncore);

/* The open PMUs, and every domain that has ever had one. Each returns their number. */
size_t uncore_pmus(const struct uncore *uncore, struct cpu_counters **ret);
size_t uncore_domains(const struct uncore *uncore, const struct uncore_domain **ret);

/* Adds each PMU's period to `deltas`; and once those are applied, sums them for the domains. */
void uncore_read(struct uncore *uncore, struct deltas *deltas);
void uncore_update_totals(struct uncore *uncore);

struct uncore_sum uncore_sum(const struct uncore *uncore, const struct uncore_domain *domain,
                             size_t signal);
