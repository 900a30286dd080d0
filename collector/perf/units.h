/* Counters that belong to a socket or a shared cache. Each PMU instance is a station like any
 * CPU's; what is particular here is only that instances add up to their socket or cache. */
#pragma once

#include "collector/perf/state.h"

/* Opens a station for each of the plan's units whose hardware is there. On failure, *failed is the
 * site at fault. */
int units_open(struct sampler *s, const struct group_set **failed, struct refusal *refusal);

/* Closes the stations, and keeps the totals. */
void units_close(struct sampler *s);

/* Enter the stations' work in the ledger, and once that is settled add it to the totals. */
void units_collect(struct sampler *s);
void units_settle(struct sampler *s);

/* One signal over the open instances of one unit, in the latest period. */
struct unit_sum {
    size_t n_instances;
    size_t lead;             /* of its group */
    enum signal_fault fault; /* the worst */
    bool is_measured;        /* by every instance */
    double count, counted_ns, span_ns;
};

struct unit_sum unit_sum(const struct sampler *s, const struct unit *unit, size_t signal);
