/* inotify on the simulated files. A directory has at most one watcher. */
#include <errno.h>
#include <sys/inotify.h>

#include "tests/sim/internal.h"

struct inotify {
    struct buffer queue;
    size_t consumed;
    unsigned n_queued;
    struct buffer watched; /* a struct node * for each watch ever added; NULL once it is gone */
    unsigned n_watches;
};

static struct node **watch_at(const struct inotify *inotify, int watch) {
    bool known = watch > 0 && (size_t)watch <= inotify->watched.size / sizeof(struct node *);
    return known ? (struct node **)inotify->watched.data + watch - 1 : NULL;
}

static void enqueue(const struct sim *sim, struct inotify *inotify, int watch, uint32_t mask,
                    const char *name) {
    unsigned limit = sim->faults.max_queued ?: 16384;
    if (inotify->n_queued > limit)
        return;
    struct inotify_event event = {.wd = watch, .mask = mask};
    if (inotify->n_queued++ == limit)
        event = (struct inotify_event){.wd = -1, .mask = IN_Q_OVERFLOW};
    else if (name)
        event.len = roundup(strlen(name) + 1, sizeof(event));
    buffer_append(&inotify->queue, &event, sizeof(event));
    for (size_t i = 0, length = name ? strlen(name) : 0; i < event.len; i++)
        buffer_append(&inotify->queue, i < length ? name + i : "", 1);
}

static void unwatch(struct node *node) {
    *watch_at(node->watcher, node->watch) = NULL;
    node->watcher->n_watches--;
    node->watcher = NULL;
}

void inotify_report(struct sim *sim, struct node *node, bool created) {
    if (!created && node->watcher) {
        if (node->watch_mask & IN_DELETE_SELF)
            enqueue(sim, node->watcher, node->watch, IN_DELETE_SELF, NULL);
        enqueue(sim, node->watcher, node->watch, IN_IGNORED, NULL);
        unwatch(node);
    }
    const struct node *parent = node->parent;
    uint32_t mask = created ? IN_CREATE : IN_DELETE;
    bool is_control_file = parent->cgroup && node->text;
    if (parent->watcher && (parent->watch_mask & mask) && !is_control_file)
        enqueue(sim, parent->watcher, parent->watch, mask | (node->text ? 0 : IN_ISDIR),
                node->name);
}

int inotify_open(struct kernel *k) {
    struct inotify *inotify = sim_alloc(sizeof(*inotify));
    int fd = descriptor_add(sim_of(k), (struct descriptor){FD_INOTIFY, .inotify = inotify});
    if (fd < 0)
        free(inotify);
    return fd;
}

int inotify_add(struct kernel *k, int fd, const char *path, uint32_t mask) {
    struct sim *sim = sim_of(k);
    struct inotify *inotify = descriptor_get(sim, fd)->inotify;
    struct node *node = node_find(sim, path);
    if (!node)
        return -ENOENT;
    if (node->watcher != inotify) {
        if (sim->faults.max_watches && inotify->n_watches >= sim->faults.max_watches)
            return -ENOSPC;
        if (node->watcher)
            unwatch(node);
        buffer_append(&inotify->watched, &node, sizeof(struct node *));
        node->watcher = inotify;
        node->watch = (int)(inotify->watched.size / sizeof(struct node *));
        inotify->n_watches++;
    }
    node->watch_mask = mask;
    return node->watch;
}

int inotify_remove(struct kernel *k, int fd, int watch) {
    struct inotify *inotify = descriptor_get(sim_of(k), fd)->inotify;
    struct node **node = watch_at(inotify, watch);
    if (!node || !*node)
        return -EINVAL;
    enqueue(sim_of(k), inotify, watch, IN_IGNORED, NULL);
    unwatch(*node);
    return 0;
}

ssize_t inotify_read(struct inotify *inotify, void *data, size_t size) {
    if (inotify->n_queued == 0)
        return -EAGAIN;
    const char *first = inotify->queue.data + inotify->consumed;
    size_t taken = 0;
    for (; inotify->n_queued > 0; inotify->n_queued--) {
        const struct inotify_event *event = (const void *)(first + taken);
        if (taken + sizeof(*event) + event->len > size)
            break;
        taken += sizeof(*event) + event->len;
    }
    memcpy(data, first, taken);
    inotify->consumed += taken;
    if (inotify->n_queued == 0)
        inotify->consumed = inotify->queue.size = 0;
    return taken ? (ssize_t)taken : -EINVAL;
}

void inotify_close(struct inotify *inotify) {
    struct node **node;
    for (int watch = 1; (node = watch_at(inotify, watch)); watch++)
        if (*node)
            unwatch(*node);
    buffer_done(&inotify->queue);
    buffer_done(&inotify->watched);
    free(inotify);
}
