/* Where each signal of each kind of core lives in an account. Columns go by name, so that totals
 * outlast a new plan or configuration. */
#pragma once

#include "collector/perf/plan/plan.h"

#define NO_COLUMN SIZE_MAX

struct columns {
    size_t n; /* how long an account must be */
    struct {
        char key[sizeof(((struct group_set *)0)->microarch) +
                 sizeof(((struct plan_signal *)0)->name)];
        bool in_plan;
    } * entries;

    /* For the plan in use. Socket and cache signals have the same column for every core type. */
    size_t of_signal[PLAN_MAX_CORE_TYPES][PLAN_MAX_SIGNALS];
    size_t of_time[PLAN_MAX_CORE_TYPES];
};

void columns_done(struct columns *columns);

/* Gives every signal of `plan` a column. On failure the earlier assignment stands. */
int columns_assign(struct columns *columns, const struct plan *plan);

/* Frees one column of a custom signal that the plan in use no longer has, for the caller to clear
 * in every account. False if there is none. A built-in signal keeps its column, and so resumes if
 * it is configured again; there is no bound on the names of custom ones. */
bool columns_release(struct columns *columns, size_t *ret);
