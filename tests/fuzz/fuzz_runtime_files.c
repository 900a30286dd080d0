/* The files that name containers. The input is every file's text, and its lines are every
 * directory's entries. Whatever they hold, a name has only the characters of a name. */
#include <ctype.h>
#include <errno.h>

#include "collector/cgroups/lookup.h"
#include "tests/fuzz/fuzz.h"

struct host {
    struct kernel kernel;
    char *text;
};

static ssize_t read_file(struct kernel *k, UNUSED const char *path, UNUSED size_t limit,
                         char **ret) {
    *ret = strdup(((struct host *)k)->text);
    return *ret ? (ssize_t)strlen(*ret) : -ENOMEM;
}

static int list_directory(struct kernel *k, UNUSED const char *path, kernel_dirent_fn fn,
                          void *context) {
    _cleanup_free_ char *names = strdup(((struct host *)k)->text);
    for (char *rest = names, *name; (name = strtok_r(rest, "\n/", &rest));)
        fn(context, &(struct kernel_dirent){.name = name});
    return 0;
}

/* Every hierarchy that the input mounts exists. */
static int inode(UNUSED struct kernel *k, UNUSED const char *path, uint64_t *ret) {
    *ret = 1;
    return 0;
}

/* While the clock stands still, a look-up in the background is waited for. */
static uint64_t monotonic_ns(UNUSED struct kernel *k) {
    return 0;
}

static void look_up(struct host *host, const struct cgroup_path *path) {
    _cleanup_(name_lookup_done) struct name_lookup lookup = name_lookup_begin(&host->kernel, "/");
    struct names n;
    int r = name_lookup_find(&lookup, path, &n);
    const char *names[] = {n.namespace, n.pod, n.container};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        REQUIRE(r == 0 || !*names[i]);
        for (const char *at = names[i]; *at; at++)
            REQUIRE(isalnum((unsigned char)*at) || strchr("._~-", *at));
    }
    for (const char *at = n.workload; *at; at++)
        REQUIRE(r == 0 && (isalnum((unsigned char)*at) || strchr("._~-/", *at)));
    REQUIRE(r < 0 || n.is_sandbox || *(path->kind == CGROUP_POD ? n.pod : n.container));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct kernel_ops ops = {.read_file = read_file,
                                          .list_directory = list_directory,
                                          .inode = inode,
                                          .monotonic_ns = monotonic_ns};
    _cleanup_free_ char *text = fuzz_string(data, size);
    struct host host = {{&ops, "/proc", "/sys"}, text};
    look_up(&host, &(struct cgroup_path){CGROUP_POD, .pod_uid = "a-b",
                                         .text = "/pod0123456789abcdef0123456789abcdef"});
    for (enum runtime runtime = RUNTIME_UNKNOWN; runtime <= RUNTIME_PODMAN; runtime++) {
        struct cgroup_path path = {CGROUP_CONTAINER, runtime, .user = 7, .container_id = "c0"};
        look_up(&host, &path);
        memcpy(path.pod_uid, "a-b", sizeof("a-b"));
        look_up(&host, &path);
    }
    return 0;
}
