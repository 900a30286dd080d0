/* Where each signal of each core type is in a `struct totals`. Positions go by name, so that totals
 * outlast a new plan or configuration. */
#pragma once

#include "collector/perf/plan/plan.h"

#define NO_TOTAL SIZE_MAX

struct total_key {
    /* "microarch/signal"; empty for a free position */
    char text[sizeof(((struct group_set *)0)->microarch) + sizeof(((struct plan_signal *)0)->name)];
    bool in_plan;
    bool has_withdrawals; /* some cgroup's total at this position may be withdrawn */
};

/* Zero is a valid empty index. */
struct total_index {
    size_t size; /* how long totals must be */
    /* For the plan in use. A socket's or cache's signal has one position for all core types. */
    size_t of_signal[PLAN_MAX_CORE_TYPES][PLAN_MAX_SIGNALS];
    size_t of_time[PLAN_MAX_CORE_TYPES]; /* a total whose `counted_ns` is time on a CPU */
    struct total_key *keys;              /* one for each position */
};

void total_index_done(struct total_index *index);

/* Gives the signals of `plan` their positions. On failure the earlier ones stand. */
int total_index_assign(struct total_index *index, const struct plan *plan);

/* Frees the position of one custom signal that the plan no longer has, for the caller to clear in
 * all totals; NO_TOTAL if there is none. Only custom signals go, as their names have no bound. A
 * built-in signal's totals resume if it is configured again. */
size_t total_index_release(struct total_index *index);
