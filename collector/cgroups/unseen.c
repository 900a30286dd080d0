#include "collector/cgroups/unseen.h"

struct new_cgroup {
    struct hash_link by_id;
    STAILQ_ENTRY(new_cgroup) by_age;
    uint64_t parent_id;
    uint64_t read_in; /* the number of that refresh */
    char name[];
};

struct unseen {
    struct mkdir_trace *trace;
    struct hash_table by_id;
    STAILQ_HEAD(, new_cgroup) by_age;
    uint64_t refreshes;
    bool has_read_again;   /* since the last refresh */
    bool has_lost_records; /* since the one before */
};

int unseen_new(struct kernel *kernel, enum hierarchy_kind hierarchy, struct unseen **ret) {
    _cleanup_free_ struct unseen *u = calloc(1, sizeof(*u));
    int r = u ? kernel->ops->trace_mkdirs(kernel, hierarchy, &u->trace) : -ENOMEM;
    if (r < 0)
        return r;
    STAILQ_INIT(&u->by_age);
    *ret = TAKE_PTR(u);
    return 0;
}

static void forget(struct unseen *u, bool all) {
    for (struct new_cgroup *oldest; (oldest = STAILQ_FIRST(&u->by_age));) {
        if (!all && oldest->read_in + MIRROR_REFRESHES_KEPT > u->refreshes)
            return;
        hash_table_remove(&u->by_id, &oldest->by_id);
        STAILQ_REMOVE_HEAD(&u->by_age, by_age);
        free(oldest);
    }
}

void unseen_free(struct unseen *u) {
    if (!u)
        return;
    u->trace->free(u->trace);
    forget(u, true);
    hash_table_done(&u->by_id);
    free(u);
}

bool unseen_is_complete(const struct unseen *u) {
    return !u->has_lost_records;
}

size_t unseen_count(const struct unseen *u) {
    return u->by_id.size;
}

static int remember(struct unseen *u, const struct mkdir_record *record) {
    size_t length = strnlen(record->name, NAME_MAX);
    struct new_cgroup *made = calloc(1, sizeof(*made) + length + 1);
    if (!made)
        return -ENOMEM;
    memcpy(made->name, record->name, length);
    made->parent_id = record->parent_id;
    made->read_in = u->refreshes;
    hash_table_add(&u->by_id, &made->by_id, record->id);
    STAILQ_INSERT_TAIL(&u->by_age, made, by_age);
    return 0;
}

/* Returns whether no record was lost. A queue that was full may have dropped some. */
static bool read_trace(struct unseen *u) {
    int r = 0;
    for (size_t n = 0; r == 0 && n < MKDIR_QUEUE_LENGTH; n++) {
        struct mkdir_record record;
        r = u->trace->next(u->trace, &record) ?: remember(u, &record);
    }
    return r == -ENOENT;
}

void unseen_refresh(struct unseen *u) {
    u->refreshes++;
    forget(u, false);
    u->has_read_again = false;
    u->has_lost_records = !read_trace(u);
}

static const struct new_cgroup *find(struct unseen *u, uint64_t id) {
    /* Work is collected a little after the refresh, and may be that of a newer cgroup. */
    if (!hash_table_find(&u->by_id, id) && !u->has_read_again) {
        u->has_read_again = true;
        read_trace(u);
    }
    return CONTAINER_OF(hash_table_find(&u->by_id, id), struct new_cgroup, by_id);
}

/* Puts a slash and `name` before `at`. NULL if the buffer has no room for them. */
static char *prepend(const char *buffer, char *at, const char *name) {
    size_t length = strlen(name);
    if (!at || (size_t)(at - buffer) <= length)
        return NULL;
    while (length > 0)
        *--at = name[--length];
    *--at = '/';
    return at;
}

const char *unseen_path(struct unseen *u, const struct mirror *mirror, uint64_t id,
                        char buffer[PATH_MAX], uint64_t *parent_id) {
    const struct new_cgroup *own = find(u, id);
    const struct node *node = NULL;
    char *at = buffer + PATH_MAX - 1;
    *at = '\0';
    for (const struct new_cgroup *made = own; made && at;) {
        at = prepend(buffer, at, made->name);
        node = mirror_find(mirror, made->parent_id);
        made = node ? NULL : find(u, made->parent_id);
    }
    for (; node && node->parent; node = node->parent)
        at = prepend(buffer, at, node->name);
    if (!node || !at)
        return NULL;
    *parent_id = own->parent_id;
    return at;
}
