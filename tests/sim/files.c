/* The file system, in memory. */
#include <errno.h>
#include <limits.h>

#include "tests/sim/cgroup_stats.h"
#include "tests/sim/cgroups.h"
#include "tests/sim/internal.h"

static struct node **bucket_of(struct sim *sim, const struct node *parent, const char *name,
                               size_t length) {
    uint64_t hash = parent->inode;
    for (size_t i = 0; i < length; i++)
        hash = hash * 131 + (unsigned char)name[i];
    return &sim->buckets[hash % NODE_BUCKETS];
}

static struct node *child_find(struct sim *sim, const struct node *parent, const char *name,
                               size_t length) {
    for (struct node *n = *bucket_of(sim, parent, name, length); n; n = n->next_in_bucket)
        if (n->parent == parent && strncmp(n->name, name, length) == 0 && !n->name[length])
            return n;
    return NULL;
}

static struct node *child_add(struct sim *sim, struct node *parent, const char *name,
                              size_t length) {
    struct node **bucket = bucket_of(sim, parent, name, length);
    struct node *node = sim_alloc(sizeof(*node));
    *node = (struct node){.name = sim_format("%.*s", (int)length, name),
                          .inode = sim->next_inode++,
                          .parent = parent,
                          .next = parent->children,
                          .next_in_bucket = *bucket};
    if (node->next)
        node->next->previous = node;
    return *bucket = parent->children = node;
}

static struct node *walk(struct sim *sim, const char *path, bool make) {
    struct node *node = sim->root;
    while (node && *(path += strspn(path, "/"))) {
        size_t length = strcspn(path, "/");
        struct node *child = child_find(sim, node, path, length);
        node = child || !make ? child : child_add(sim, node, path, length);
        if (node && node->target)
            node = walk(sim, node->target, make);
        path += length;
    }
    return node;
}

struct node *node_find(struct sim *sim, const char *path) {
    return walk(sim, path, false);
}

struct node *node_make(struct sim *sim, const char *path) {
    return walk(sim, path, true);
}

void node_link(struct sim *sim, const char *path, const char *target) {
    node_make(sim, path)->target = sim_format("%s", target);
}

static void node_unlink(struct sim *sim, struct node *node) {
    struct node **link = bucket_of(sim, node->parent, node->name, strlen(node->name));
    while (*link != node)
        link = &(*link)->next_in_bucket;
    *link = node->next_in_bucket;
    *(node->previous ? &node->previous->next : &node->parent->children) = node->next;
    if (node->next)
        node->next->previous = node->previous;
}

void node_remove(struct sim *sim, struct node *node) {
    if (!node)
        return;
    while (node->children)
        node_remove(sim, node->children);
    if (node->cgroup) {
        tasks_end_in(sim, node->cgroup);
        cgroup_stats_end(sim, node->cgroup);
    }
    if (node->parent) {
        inotify_report(sim, node, false);
        node_unlink(sim, node);
    }
    free(node->name);
    free(node->text);
    free(node->target);
    free(node);
}

void sim_write_file(struct sim *sim, const char *path, const char *text) {
    struct node *node = node_make(sim, path);
    bool created = !node->text;
    free(node->text);
    node->text = sim_format("%s", text);
    if (created)
        inotify_report(sim, node, true);
}

void sim_remove_file(struct sim *sim, const char *path) {
    const char *name = strrchr(path, '/') + 1;
    _cleanup_free_ char *folder = sim_format("%.*s", (int)(name - path), path);
    struct node *parent = node_find(sim, folder);
    if (parent)
        node_remove(sim, child_find(sim, parent, name, strlen(name)));
}

ssize_t files_read(struct kernel *k, const char *path, size_t limit, char **ret) {
    struct sim *sim = sim_of(k);
    if (strcmp(path, "/proc/stat") == 0)
        procfs_write_stat(sim);
    struct node *node = node_find(sim, path);
    if (!node)
        return -ENOENT;
    if (!node->text)
        return -EINVAL;
    cgroups_update_file(sim, node);
    _cleanup_free_ char *stats = cgroup_stats_format(sim, node);
    const char *text = stats ?: node->text;
    size_t size = strlen(text);
    if (size > limit)
        return -EFBIG;
    char *copy = malloc(size + 1);
    if (!copy)
        return -ENOMEM;
    *ret = memcpy(copy, text, size + 1);
    return (ssize_t)size;
}

static int find_directory(struct kernel *k, const char *path, struct node **ret) {
    if (strlen(path) >= PATH_MAX)
        return -ENAMETOOLONG;
    *ret = node_find(sim_of(k), path);
    return !*ret ? -ENOENT : (*ret)->text ? -ENOTDIR : 0;
}

static void read_lines(struct sim *sim, const struct node *node, struct kernel_file *file) {
    _cleanup_free_ char *stats = node ? cgroup_stats_format(sim, node) : NULL;
    snprintf(file->text, file->size, "%s", stats ?: node ? node->text : "");
    char *last = strrchr(file->text, '\n');
    *(last ? last + 1 : file->text) = '\0';
}

int files_read_several(struct kernel *k, const struct kernel_mount *mount, const char *directory,
                       struct kernel_file *files, size_t n, uint64_t *ret_inode) {
    int r = 0;
    for (size_t i = 0; i < n; i++) {
        _cleanup_free_ char *path = sim_format("%s%s/%s", mount->path, directory, files[i].name);
        const struct node *node = r < 0 ? NULL : node_find(sim_of(k), path);
        read_lines(sim_of(k), node, &files[i]);
        if (i == 0 && node)
            *ret_inode = node->inode;
        else if (i == 0)
            r = -ENOENT;
    }
    return r;
}

int files_count_subdirectories(struct kernel *k, const char *path) {
    struct node *folder;
    int r = find_directory(k, path, &folder);
    if (r < 0)
        return r;
    for (const struct node *n = folder->children; n; n = n->next)
        r += !n->text && !n->target;
    return r;
}

int files_list(struct kernel *k, const char *path, kernel_dirent_fn fn, void *context) {
    struct node *folder;
    int r = find_directory(k, path, &folder);
    if (r < 0)
        return r;
    for (const struct node *n = folder->children; n; n = n->next) {
        r = fn(context, &(struct kernel_dirent){n->name, n->inode, !n->text && !n->target});
        if (r < 0)
            return r;
    }
    return 0;
}

int files_inode(struct kernel *k, const char *path, uint64_t *ret) {
    const struct node *node = node_find(sim_of(k), path);
    if (!node)
        return -ENOENT;
    *ret = node->inode;
    return 0;
}

int files_open_directory(struct kernel *k, const char *path) {
    struct node *folder;
    int r = find_directory(k, path, &folder);
    if (r < 0)
        return r;
    return descriptor_add(sim_of(k), (struct descriptor){FD_DIRECTORY, .cgroup = folder->cgroup});
}
