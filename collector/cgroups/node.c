#include "collector/cgroups/node.h"

#include <string.h>

size_t node_path_length(const struct node *node) {
    size_t length = 0;
    for (; node; node = node->parent)
        length += (node->parent != NULL) + strlen(node->name);
    return length;
}

const char *node_path(const struct node *node, char ret[PATH_MAX]) {
    char *at = ret + node_path_length(node);
    *at = '\0';
    for (; node->parent; node = node->parent) {
        size_t length = strlen(node->name);
        at = memcpy(at - length, node->name, length);
        *--at = '/';
    }
    memcpy(ret, node->name, (size_t)(at - ret));
    return at;
}

bool node_is_within(const struct node *node, const struct node *top) {
    while (node && node != top)
        node = node->parent;
    return node;
}

/* The next node below `top`, depth first; NULL after the last. */
static const struct node *next_below(const struct node *top, const struct node *node) {
    if (!TAILQ_EMPTY(&node->children))
        return TAILQ_FIRST(&node->children);
    while (node != top && !TAILQ_NEXT(node, sibling))
        node = node->parent;
    return node == top ? NULL : TAILQ_NEXT(node, sibling);
}

bool node_has_descendant(const struct node *top, bool (*test)(const struct node *node)) {
    const struct node *node = next_below(top, top);
    while (node && !test(node))
        node = next_below(top, node);
    return node;
}
