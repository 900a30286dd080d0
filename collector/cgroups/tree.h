/* Shared by the files behind cgroups.h. */
#pragma once

#include "collector/cgroups/mirror.h"
#include "collector/cgroups/slots.h"
#include "collector/cgroups/unseen.h"

struct cgroup_tree {
    struct cgroup_hierarchy hierarchy;
    const struct cgroup_config *config;
    enum cgroup_tree_mode mode;
    bool was_switched_off;
    struct mirror mirror;
    struct unseen unseen;
    struct series_set set;
    struct slots slots;
    size_t peak;
    struct log_limit log_limit;

    /* selection.c */
    struct node *next_of_age; /* every older one has been judged */
    struct queue retries;     /* nodes to judge again, or whose names to look for again */
    size_t n_qualified;       /* live nodes with a series or a candidate, the root aside */
    uint64_t generation;      /* changes with the set of those nodes */
    uint64_t next_retry_ns;
    bool warned_of_names;

    /* leaves.c */
    uint64_t chosen_generation, next_choice_ns;
};

/* selection.c decides which cgroups qualify, and under which labels. */
void selection_add(struct cgroup_tree *t, struct node *node);
void selection_remove(struct cgroup_tree *t, struct node *node);
void selection_forget(struct node *node);
/* Judges the cgroups that have come of age, and looks again for names that were missing. */
void selection_run(struct cgroup_tree *t);
/* Judges and names everything again, under a new configuration. */
void selection_start_over(struct cgroup_tree *t);
bool selection_allows(const struct cgroup_tree *t, const char *path);

/* CPU time that passes in another mode is neither hidden nor missed by the fallback. */
void leaves_forget_readings(struct cgroup_tree *t);

/* Keeps a series that has missed work out of the snapshots for a while. */
void tree_withhold(struct cgroup_tree *t, struct series *series);

static inline bool node_is_exported(const struct node *node) {
    return node->series && node->series->state == SERIES_LIVE;
}
