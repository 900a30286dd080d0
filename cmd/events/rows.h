/* What `memstall events` shows of one core type: every signal, configured or not. */
#pragma once

#include "cmd/survey/survey.h"
#include "collector/perf/plan/resolve.h"

struct signal_row {
    const char *name;
    int id; /* -1 for a custom signal */
    struct resolution resolution;
    bool configured;
    const struct formula *formula; /* the plan's if configured, else the resolution's */
    const char *group;             /* NULL without one */
};

struct signal_rows {
    struct resolver resolver;
    const struct group_set *set;
    struct signal_row at[PLAN_MAX_SIGNALS]; /* the built-in signals, then the custom ones */
    size_t n;
};

/* The result points into `survey`. */
int rows_new(const struct survey *survey, size_t core_type, struct signal_rows **ret);
void rows_free(struct signal_rows *rows);
DEFINE_CLEANUP(struct signal_rows *, rows_free)
