#include "collector/cgroups/background.h"

#include <pthread.h>
#include <semaphore.h>

#include "base/clock.h"
#include "base/log.h"

/* What one round of look-ups may wait, for all its threads together. */
#define ROUND_WAIT_NS (20 * NS_PER_MS)
#define HUNG_NS (5 * NS_PER_S)
/* A result that nobody has fetched by then belongs to a container that has gone. */
#define EXPIRY_NS (600 * NS_PER_S)
#define MAX_READS 256

/* Has copies of all that its thread uses, since the caller's may be gone before that ends. */
struct folder_read {
    folder_lookup_fn lookup;
    struct host_files files;
    char host_root[PATH_MAX], folder[PATH_MAX];
    struct cgroup_path path;
    struct names names;
    bool found;
    sem_t finished; /* the thread posts this last of all */

    /* The thread never touches these. */
    uint64_t started_ns;
    bool has_finished, was_logged;
};

/* A hung thread cannot be cancelled, so these belong to the process and outlast a reload. */
static struct folder_read *reads[MAX_READS];

static void *run(void *context) {
    struct folder_read *r = context;
    r->found = r->lookup(&r->files, r->folder, &r->path, &r->names);
    host_files_done(&r->files);
    sem_post(&r->finished);
    return NULL;
}

static bool has_finished(struct folder_read *r) {
    r->has_finished = r->has_finished || sem_trywait(&r->finished) == 0;
    return r->has_finished;
}

static void release(struct folder_read **slot) {
    sem_destroy(&(*slot)->finished);
    free(TAKE_PTR(*slot));
}

static int start(struct folder_read **slot, folder_lookup_fn lookup, const struct host_files *files,
                 const char *folder, const struct cgroup_path *path, const struct names *n) {
    struct folder_read *r = *slot = malloc(sizeof(*r));
    if (!r)
        return -ENOMEM;
    *r = (struct folder_read){
        lookup, {files->kernel, files->ops, r->host_root}, .path = *path, .names = *n};
    snprintf(r->host_root, sizeof(r->host_root), "%s", files->host_root);
    snprintf(r->folder, sizeof(r->folder), "%s", folder);
    r->started_ns = kernel_now(files->kernel);
    sem_init(&r->finished, 0, 0);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, r) != 0) {
        release(slot);
        return -ENOMEM;
    }
    pthread_detach(thread);
    return 0;
}

/* The seam's clock decides when to give up, so that real load cannot affect a simulation. */
static void wait_briefly(struct host_files *files, struct folder_read *r) {
    if (!files->wait_until_ns)
        files->wait_until_ns = r->started_ns + ROUND_WAIT_NS;
    while (!r->has_finished && kernel_now(files->kernel) < files->wait_until_ns) {
        uint64_t ns = monotonic_ns() + NS_PER_MS;
        const struct timespec until = {(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
        r->has_finished = sem_clockwait(&r->finished, CLOCK_MONOTONIC, &until) == 0;
    }
}

static bool is_for(const struct folder_read *r, folder_lookup_fn lookup, const char *folder,
                   const struct cgroup_path *path) {
    return r->lookup == lookup && strcmp(r->folder, folder) == 0 &&
           strcmp(r->path.container_id, path->container_id) == 0;
}

/* The read for this container; else one that is still reading the folder, so that a hung folder
 * takes one thread only; else an empty slot. NULL if there is none. */
static struct folder_read **find_slot(folder_lookup_fn lookup, const char *folder,
                                      const struct cgroup_path *path, uint64_t now_ns) {
    struct folder_read **reading = NULL, **empty = NULL;
    for (struct folder_read **slot = reads; slot < reads + MAX_READS; slot++) {
        if (*slot && is_for(*slot, lookup, folder, path))
            return slot;
        if (*slot && has_finished(*slot) && now_ns - (*slot)->started_ns > EXPIRY_NS)
            release(slot);
        if (!*slot)
            empty = slot;
        else if (!(*slot)->has_finished && strcmp((*slot)->folder, folder) == 0)
            reading = slot;
    }
    return reading ?: empty;
}

static bool take_result(struct host_files *files, struct folder_read **slot, struct names *n) {
    const struct folder_read *r = *slot;
    bool found = r->found;
    *n = r->names;
    files->bytes_read += r->files.bytes_read;
    files->error = files->error ?: r->files.error;
    if (!*files->denied)
        memcpy(files->denied, r->files.denied, sizeof(files->denied));
    release(slot);
    return found;
}

static void note_delay(struct host_files *files, struct folder_read *r) {
    if (kernel_now(files->kernel) - r->started_ns < HUNG_NS) {
        files->error = -EBUSY;
    } else if (!r->was_logged) {
        r->was_logged = true;
        log_warning("%s does not answer, so its containers are named by their paths for now; "
                    "check the file system that it is on",
                    r->folder);
    }
}

bool lookup_in_background(folder_lookup_fn lookup, struct host_files *files, const char *folder,
                          const struct cgroup_path *path, struct names *n) {
    struct folder_read **slot = find_slot(lookup, folder, path, kernel_now(files->kernel));
    if (!slot)
        return false;
    if (!*slot) {
        if (start(slot, lookup, files, folder, path, n) < 0) {
            files->error = -ENOMEM;
            return false;
        }
        wait_briefly(files, *slot);
    }
    if (is_for(*slot, lookup, folder, path) && has_finished(*slot))
        return take_result(files, slot, n);
    note_delay(files, *slot);
    return false;
}
