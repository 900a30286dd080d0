/* What `memstall events` shows of one kind of core: every signal, configured or not. */
#pragma once

#include "cmd/survey/survey.h"
#include "collector/perf/plan/resolve.h"

struct row {
    const char *name;
    int id; /* -1 for a custom signal */
    struct resolution resolution;
    bool configured;
    const struct formula *formula; /* the plan's if configured, else the resolution's */
    const char *group;             /* NULL without one */
};

struct rows {
    struct resolver resolver;
    const struct group_set *set;
    struct row at[PLAN_MAX_SIGNALS]; /* the built-in signals, then the custom ones */
    size_t n;
};

/* The result points into `survey`. */
int rows_new(const struct survey *survey, size_t core_type, struct rows **ret);
void rows_free(struct rows *rows);
DEFINE_CLEANUP(struct rows *, rows_free)

/* Appends the names of a group's signals, each by `append`, with commas between them. */
void rows_list_group(const struct plan *plan, const struct group_set *set, size_t group,
                     void (*append)(struct buffer *b, const char *text), struct buffer *b);
