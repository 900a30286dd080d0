#include "collector/cgroups/mirror_nodes.h"

#include <errno.h>
#include <string.h>

#include "base/hash.h"

static size_t path_length(const struct mirror *m, const struct node *node) {
    size_t length = strlen(m->mount);
    for (; node->parent; node = node->parent)
        length += 1 + strlen(node->name);
    return length;
}

const char *mirror_path(const struct mirror *m, const struct node *node, char ret[PATH_MAX]) {
    char *at = ret + path_length(m, node);
    *at = '\0';
    for (; node->parent; node = node->parent) {
        size_t length = strlen(node->name);
        at = memcpy(at - length, node->name, length);
        *--at = '/';
    }
    memcpy(ret, m->mount, (size_t)(at - ret));
    return at;
}

struct node *mirror_find_child(const struct mirror *m, const struct node *parent,
                               const char *name) {
    struct table_link *link =
        table_find(&m->by_name, hash_string(HASH_START ^ parent->by_id.key, name));
    for (; link; link = table_find_next(link)) {
        struct node *node = OWNER(link, struct node, by_name);
        if (node->parent == parent && strcmp(node->name, name) == 0)
            return node;
    }
    return NULL;
}

static void remove_leaf(struct mirror *m, struct node *node) {
    m->observer->removed(m->context, node);
    /* The kernel keeps the watch of a removed cgroup, and with it the cgroup. */
    if (node->by_watch.from)
        m->kernel->ops->watch_remove(m->kernel, m->inotify_fd, (int)node->by_watch.key);
    table_remove(&m->by_watch, &node->by_watch);
    table_remove(&m->by_name, &node->by_name);
    if (m->next_to_scan == node)
        m->next_to_scan = node_younger(node);
    queue_remove(&node->parent->children, &node->sibling);
    queue_remove(&m->live, &node->by_age);
    queue_append(&m->removed, &node->by_age);
    node->removed = true;
    node->removed_in = m->refreshes;
}

void mirror_remove_subtree(struct mirror *m, struct node *top) {
    for (struct node *node = top; !top->removed; node = node->parent) {
        while (node->children.first)
            node = OWNER(node->children.first, struct node, sibling);
        remove_leaf(m, node);
    }
}

void mirror_forget_removed(struct mirror *m, bool all) {
    while (m->removed.first) {
        struct node *node = OWNER(m->removed.first, struct node, by_age);
        if (!all && node->removed_in + MIRROR_REFRESHES_KEPT > m->refreshes)
            return;
        m->observer->forgotten(m->context, node);
        table_remove(&m->by_id, &node->by_id);
        queue_remove(&m->removed, &node->by_age);
        free(node);
    }
}

struct node *mirror_add_node(struct mirror *m, struct node *parent, const char *name, uint64_t id) {
    struct node *node = calloc(1, sizeof(*node) + strlen(name) + 1);
    if (!node)
        return NULL;
    memcpy(node->name, name, strlen(name) + 1);
    node->parent = parent;
    node->found_ns = m->now_ns;
    node->original = m->refreshes == 0;
    node->needs_scan = node->listed = true;
    table_add(&m->by_id, &node->by_id, id);
    queue_append(&m->live, &node->by_age);
    if (!m->next_to_scan)
        m->next_to_scan = node;
    if (parent) {
        table_add(&m->by_name, &node->by_name, hash_string(HASH_START ^ parent->by_id.key, name));
        queue_append(&parent->children, &node->sibling);
        m->observer->added(m->context, node);
    }
    return node;
}

static bool is_within(const struct node *node, const struct node *top) {
    while (node && node != top)
        node = node->parent;
    return node;
}

int mirror_put_child(struct mirror *m, struct node *parent, const char *name, uint64_t id) {
    struct node *known = mirror_find_child(m, parent, name);
    if (known && known->by_id.key == id) {
        known->listed = true;
        return 0;
    }
    if (known)
        mirror_remove_subtree(m, known);
    /* No system call takes a longer path. Such a cgroup's work is placed by its ancestors. */
    if (path_length(m, parent) + 1 + strlen(name) >= PATH_MAX)
        return 0;

    /* A v1 cgroup keeps its id when it is renamed. */
    struct node *renamed = mirror_find(m, id);
    if (renamed) {
        if (is_within(parent, renamed))
            return 0;
        mirror_remove_subtree(m, renamed);
        table_remove(&m->by_id, &renamed->by_id);
    }
    return mirror_add_node(m, parent, name, id) ? 0 : -ENOMEM;
}
