/* Which workloads made the recent part of one cgroup's neighbour fills. It follows only the largest
 * few, so a share may be too low while its workload is new to it, but is never too high. */
#pragma once

#include "base/macros.h"

#define SHARES_FOLLOWED 8
#define SHARES_MEMORY_NS (30 * NS_PER_S) /* the past counts for 1/e after this long */

/* What one workload added in a period. */
struct contribution {
    uint64_t workload; /* the hash of its name */
    double fills;
};

struct share {
    uint64_t workload;
    float fills;    /* with the past decaying; zero for a free place */
    bool is_named;  /* it has a series */
    bool was_named; /* so naming it again makes no new series */
};

/* Zero has seen nothing. */
struct shares {
    struct share of[SHARES_FOLLOWED];
    float fills;     /* of all neighbours, with the past decaying */
    float new_names; /* given lately */
    uint64_t updated_ns;
};

/* Takes in a period in which neighbours made `fills`, of which `parts` are the largest. */
void shares_update(struct shares *s, uint64_t now_ns, double fills,
                   const struct contribution *parts, size_t n_parts);

/* From 0.1 to 1; NaN for a place that has no series. At most three have one. */
double shares_value(const struct shares *s, size_t place, uint64_t now_ns);
