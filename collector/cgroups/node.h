/* A cgroup's directory in the mirror, and walks over such nodes. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/queue.h>

#include "base/hash_table.h"

TAILQ_HEAD(node_list, node);

/* Only the mirror writes here. It makes no node whose full path is PATH_MAX or longer. */
struct node {
    struct hash_link by_id; /* its key is the cgroup's id */
    struct hash_link by_name, by_watch;
    TAILQ_ENTRY(node) by_age, sibling;
    struct node_list children;
    struct node *parent;
    const char *name; /* the root's is the mount point */
    uint64_t found_ns;
    uint64_t removed_in; /* the number of that refresh */
    bool original;       /* found by the first scan */
    bool removed, needs_scan, listed;
};

/* Writes the directory's full path. Returns its part from the hierarchy's root, "" for that. */
const char *node_path(const struct node *node, char ret[PATH_MAX]);
size_t node_path_length(const struct node *node);

/* Whether `node` is `top` or lies below it. */
bool node_is_within(const struct node *node, const struct node *top);

/* Whether a live descendant of `top` passes `test`. The search stops at the first that does. */
bool node_has_descendant(const struct node *top, bool (*test)(const struct node *node));

static inline struct node *node_younger(const struct node *node) {
    return TAILQ_NEXT(node, by_age);
}
