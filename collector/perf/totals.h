/* The running totals of a CPU, cgroup, socket or cache: the values of its series. */
#pragma once

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "collector/perf/estimate.h"

/* One signal on one core type. */
struct total {
    double count;
    double counted_ns;
    bool is_measured;  /* `count` rests on some observation */
    bool is_withdrawn; /* it has no series for now, as it has missed some of its work */

    /* Long runs, which is what most bursts are, have rates of their own. By delta.is_long. */
    struct window windows[2];
    /* Until there is a first rate: the CPU that did all the work so far, if one did. */
    struct cpu_counters *backlog_cpu;

    /* Of the runs that the hook sampled, with the past decaying. See attribution/unread.h. */
    float sampled_count, sampled_ns, sampled_variance;
};

static inline bool total_has_rate(const struct total *total) {
    return total->windows[false].has_rate || total->windows[true].has_rate;
}

/* The latest rate of runs of that length, else of the others, else zero. */
static inline double total_rate(const struct total *total, bool is_long) {
    return total->windows[total->windows[is_long].has_rate ? is_long : !is_long].rate;
}

/* One allocation, released with free(). total_index.h says which total is where. */
struct totals {
    struct delta *pending; /* during deltas_apply(): those that are estimated by these rates */
    size_t n;
    struct total at[];
};

/* Makes *totals, which may be NULL, at least `n` long. It may move. */
static inline int totals_reserve(struct totals **totals, size_t n) {
    if (*totals && (*totals)->n >= n)
        return 0;
    size_t old_size = *totals ? sizeof(**totals) + (*totals)->n * sizeof(struct total) : 0;
    size_t size = sizeof(**totals) + n * sizeof(struct total);
    struct totals *grown = realloc(*totals, size);
    if (!grown)
        return -ENOMEM;
    memset((char *)grown + old_size, 0, size - old_size);
    grown->n = n;
    *totals = grown;
    return 0;
}

/* NULL if `totals` is NULL or too short, as when it was last added to under another plan. */
static inline struct total *totals_find(struct totals *totals, size_t index) {
    return totals && index < totals->n ? &totals->at[index] : NULL;
}

static inline void totals_clear(struct totals *totals, size_t index) {
    if (totals_find(totals, index))
        totals->at[index] = (struct total){0};
}
