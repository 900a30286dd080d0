#include "collector/cgroupfs/members.h"

#include <math.h>

#include "collector/cgroupfs/parse.h"
#include "collector/cgroups/path.h"

/* Users make the cgroups below their own, so the walk has a limit. */
#define MAX_DIRECTORIES 256
#define MAX_LISTINGS 3
#define NOTABLE_SHARE_OF_BYTES 0.1

struct members_walk {
    struct kernel *kernel;
    struct buffer *pids;
    unsigned n_directories;
    char directory[PATH_MAX];
};

static int add_processes(struct members_walk *w);

static int on_entry(void *context, const struct kernel_dirent *entry) {
    struct members_walk *w = context;
    if (!entry->is_directory)
        return 0;
    size_t length = strlen(w->directory), room = sizeof(w->directory) - length;
    bool fits = snprintf(w->directory + length, room, "/%s", entry->name) < (int)room;
    int r = fits ? add_processes(w) : -ENAMETOOLONG;
    w->directory[length] = '\0';
    /* A descendant may just have been removed. One that is threaded has no list, since its
     * processes are in an ancestor's. */
    return r == -ENOENT || r == -ENODEV || r == -EOPNOTSUPP ? 0 : r;
}

static int add_processes(struct members_walk *w) {
    if (++w->n_directories > MAX_DIRECTORIES)
        return -E2BIG;
    _cleanup_free_ char *text = NULL;
    int r = kernel_read_text(w->kernel, &text, "%s/cgroup.procs", w->directory);
    if (r < 0)
        return r;
    parse_processes(text, w->pids);
    r = w->kernel->ops->count_subdirectories(w->kernel, w->directory);
    return r <= 0 ? r : w->kernel->ops->list_directory(w->kernel, w->directory, on_entry, w);
}

static size_t count(const struct buffer *pids) {
    return pids->size / sizeof(pid_t);
}

static int compare_pids(const void *a, const void *b) {
    return *(const pid_t *)a - *(const pid_t *)b;
}

static bool has(const struct buffer *pids, pid_t pid) {
    return pids->size && bsearch(&pid, pids->data, count(pids), sizeof(pid), compare_pids);
}

static int list_sorted(struct kernel *kernel, const char *directory, struct buffer *pids) {
    struct members_walk w;
    w.kernel = kernel;
    w.pids = pids;
    w.n_directories = 0;
    snprintf(w.directory, sizeof(w.directory), "%s", directory);
    int r = add_processes(&w);
    if (pids->size)
        qsort(pids->data, count(pids), sizeof(pid_t), compare_pids);
    return pids->failed ? -ENOMEM : r;
}

/* Appends those of `pids` that `other` lacks and that `suspects`, unless it is NULL, has. */
static void add_strays(const struct buffer *pids, const struct buffer *other,
                       const struct buffer *suspects, struct buffer *strays) {
    for (size_t i = 0; i < count(pids); i++) {
        pid_t pid = ((const pid_t *)pids->data)[i];
        if (!has(other, pid) && (!suspects || has(suspects, pid)))
            buffer_append(strays, &pid, sizeof(pid));
    }
}

/* Lists both, and leaves in `suspects` the processes that only one has had in every listing. */
static enum members compare_once(struct kernel *kernel, const char *directory, const char *other,
                                 struct buffer *suspects) {
    _cleanup_(buffer_done) struct buffer a = {0}, b = {0}, strays = {0};
    if (list_sorted(kernel, directory, &a) < 0 || list_sorted(kernel, other, &b) < 0)
        return MEMBERS_UNKNOWN;
    add_strays(&a, &b, suspects->size ? suspects : NULL, &strays);
    add_strays(&b, &a, suspects->size ? suspects : NULL, &strays);
    suspects->size = 0;
    if (strays.size) {
        qsort(strays.data, count(&strays), sizeof(pid_t), compare_pids);
        buffer_append(suspects, strays.data, strays.size);
    }
    if (strays.failed || suspects->failed)
        return MEMBERS_UNKNOWN;
    return strays.size ? MEMBERS_DIFFER : a.size && b.size ? MEMBERS_SAME : MEMBERS_UNKNOWN;
}

/* A process that starts or ends between two lists is in only one. It is in neither or both the next
 * time, whereas one that really is elsewhere stays so. */
static enum members compare(struct kernel *kernel, const char *directory, const char *other) {
    _cleanup_(buffer_done) struct buffer suspects = {0};
    enum members result = MEMBERS_DIFFER;
    for (int i = 0; i < MAX_LISTINGS && result == MEMBERS_DIFFER; i++)
        result = compare_once(kernel, directory, other, &suspects);
    return result;
}

/* A runtime names a container or a pod by its unique id, and puts it there in every hierarchy. */
static bool is_made_by_runtime(const char *path) {
    struct cgroup_path parsed;
    cgroup_path_parse(path, &parsed);
    return parsed.kind == CGROUP_CONTAINER || parsed.kind == CGROUP_POD;
}

bool members_check_is_due(const struct members_check *check, const struct members_check *now) {
    return check->result != MEMBERS_SAME || now->activity - check->activity >= 1 ||
           fabs(now->bytes - check->bytes) > NOTABLE_SHARE_OF_BYTES * check->bytes;
}

void members_check_renew(struct members_check *check, const struct members_check *now,
                         struct kernel *kernel, const char *mount, const char *other_mount,
                         const char *path) {
    char directory[PATH_MAX], other[PATH_MAX];
    snprintf(directory, sizeof(directory), "%s%s", mount, path);
    snprintf(other, sizeof(other), "%s%s", other_mount, path);
    enum members result = compare(kernel, directory, other) ?: check->result;
    *check = *now;
    check->result = result == MEMBERS_UNKNOWN && is_made_by_runtime(path) ? MEMBERS_SAME : result;
}
