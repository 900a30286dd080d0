#include "collector/cgroups/names.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "collector/cgroups/json.h"
#include "collector/cgroups/words.h"

#define MAX_FILE_BYTES (4U << 20)
/* Users choose how many containers they have, and how large their files are. */
#define MAX_ROUND_BYTES (16U << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

void name_source_done(struct name_source *s) {
    buffer_done(&s->container_logs);
    buffer_done(&s->pod_logs);
}

static void note_result(struct name_source *s, const char *path, ssize_t result) {
    if ((result == -EACCES || result == -EPERM) && !*s->denied)
        snprintf(s->denied, sizeof(s->denied), "%s", path);
}

static bool host_path(const struct name_source *s, const char *path, char ret[PATH_MAX]) {
    const char *root = strcmp(s->host_root, "/") == 0 ? "" : s->host_root;
    return snprintf(ret, PATH_MAX, "%s%s", root, path) < PATH_MAX;
}

/* NULL if the file cannot be had. */
PRINTF_LIKE(2) static char *read_host_file(struct name_source *s, const char *format, ...) {
    char on_host[PATH_MAX], path[PATH_MAX], *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vsnprintf(on_host, sizeof(on_host), format, args);
    va_end(args);
    if (length >= PATH_MAX || !host_path(s, on_host, path))
        return NULL;
    ssize_t size = s->kernel->ops->read_file(s->kernel, path, MAX_FILE_BYTES, &text);
    note_result(s, path, size);
    s->bytes_read += size == -EFBIG ? MAX_FILE_BYTES : (size_t)MAX(size, 0);
    return text;
}

static int on_entry(void *context, const struct kernel_dirent *entry) {
    buffer_printf(context, "%s/", entry->name);
    return 0;
}

/* Copies what precedes `ending`, whose last byte is a slash, in the name of an entry. */
static bool find_entry(struct name_source *s, const char *directory, struct buffer *listing,
                       const char *ending, char ret[NAME_MAX + 1]) {
    char path[PATH_MAX];
    if (listing->size == 0 && host_path(s, directory, path)) {
        buffer_puts(listing, "/");
        note_result(s, path, s->kernel->ops->list_directory(s->kernel, path, on_entry, listing));
    }
    const char *end = listing->data ? strstr(listing->data, ending) : NULL;
    if (!end)
        return false;
    const char *start = (char *)memrchr(listing->data, '/', (size_t)(end - listing->data)) + 1;
    snprintf(ret, NAME_MAX + 1, "%.*s", (int)(end - start), start);
    return true;
}

static bool copy_name(const char *text, char ret[NAME_MAX + 1]) {
    if (!text || !*text || text[strspn(text, NAME_CHARACTERS)])
        return false;
    snprintf(ret, NAME_MAX + 1, "%s", text);
    return true;
}

static bool copy_json_name(const char *value, char ret[NAME_MAX + 1]) {
    char text[NAME_MAX + 1];
    /* Docker's names begin with a slash. */
    return json_plain_string(value, text, sizeof(text)) && copy_name(text + (*text == '/'), ret);
}

static bool json_equals(const char *value, const char *expected) {
    char text[NAME_MAX + 1];
    return json_plain_string(value, text, sizeof(text)) && strcmp(text, expected) == 0;
}

/* /var/log/pods/NAMESPACE_POD_UID */
static bool from_pod_logs(struct name_source *s, const char *uid, struct names *n) {
    char ending[POD_UID_LENGTH + 3], entry[NAME_MAX + 1], *rest = entry;
    snprintf(ending, sizeof(ending), "_%s/", uid);
    return find_entry(s, "/var/log/pods", &s->pod_logs, ending, entry) &&
           copy_name(strsep(&rest, "_"), n->namespace) && copy_name(rest, n->pod);
}

/* /var/log/containers/POD_NAMESPACE_CONTAINER-ID.log. The kubelet cuts a name that would be too
 * long, which takes the end off the id. */
static bool from_log_link(struct name_source *s, const char *id, struct names *n) {
    char ending[CONTAINER_ID_LENGTH + 7], entry[NAME_MAX + 1], *rest = entry;
    snprintf(ending, sizeof(ending), "-%.12s", id);
    if (!find_entry(s, "/var/log/containers", &s->container_logs, ending, entry)) {
        n->kubelet_omits_it = s->container_logs.size > 1;
        return false;
    }
    return copy_name(strsep(&rest, "_"), n->pod) && copy_name(strsep(&rest, "_"), n->namespace) &&
           copy_name(rest, n->container);
}

/* The keys under which a runtime records what the kubelet told it. */
struct pod_keys {
    const char *type, *sandbox, *namespace, *pod, *container;
};

static bool from_pod_keys(const char *object, const struct pod_keys *keys, struct names *n) {
    n->is_sandbox = json_equals(json_member(object, keys->type), keys->sandbox);
    return n->is_sandbox || (copy_json_name(json_member(object, keys->namespace), n->namespace) &&
                             copy_json_name(json_member(object, keys->pod), n->pod) &&
                             copy_json_name(json_member(object, keys->container), n->container));
}

static bool from_containerd(struct name_source *s, const char *id, struct names *n) {
    static const char *const states[] = {"/run/containerd", "/run/k3s/containerd"};
    static const struct pod_keys keys = {
        "io.kubernetes.cri.container-type", "sandbox", "io.kubernetes.cri.sandbox-namespace",
        "io.kubernetes.cri.sandbox-name", "io.kubernetes.cri.container-name"};
    for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
        _cleanup_free_ char *text = read_host_file(
            s, "%s/io.containerd.runtime.v2.task/k8s.io/%s/config.json", states[i], id);
        if (text)
            return from_pod_keys(json_member(text, "annotations"), &keys, n);
    }
    return false;
}

#define KUBELET_KEYS                                                                               \
    "io.kubernetes.pod.namespace", "io.kubernetes.pod.name", "io.kubernetes.container.name"

static bool from_crio(struct name_source *s, const char *id, struct names *n) {
    static const struct pod_keys keys = {"io.kubernetes.cri-o.ContainerType", "sandbox",
                                         KUBELET_KEYS};
    _cleanup_free_ char *text =
        read_host_file(s, "/run/containers/storage/overlay-containers/%s/userdata/config.json", id);
    return from_pod_keys(json_member(text, "annotations"), &keys, n);
}

/* Where the containers of the user whose slice this is are kept. From the host's own passwd: a
 * look-up through NSS could reach the network, or the wrong host. */
static bool find_user_data(struct name_source *s, const struct cgroup_path *path,
                           const char *folder, char ret[PATH_MAX]) {
    _cleanup_free_ char *text = path->user ? read_host_file(s, "/etc/passwd") : NULL;
    for (char *rest = text; rest;) {
        char *line = strsep(&rest, "\n"), *fields[6];
        for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
            fields[i] = strsep(&line, ":");
        if (fields[5] && strtoul(fields[2], NULL, 10) == path->user)
            return snprintf(ret, PATH_MAX, "%s/.local/share%s", fields[5], folder) < PATH_MAX;
    }
    return false;
}

static bool find_docker_data(struct name_source *s, char ret[PATH_MAX]) {
    _cleanup_free_ char *text = read_host_file(s, "/etc/docker/daemon.json");
    const char *settings = text ? after(text, BYTE_ORDER_MARK) ?: text : NULL;
    return json_plain_string(json_member(settings, "data-root"), ret, PATH_MAX) && *ret == '/';
}

static bool from_docker_data(struct name_source *s, const char *data,
                             const struct cgroup_path *path, struct names *n) {
    static const struct pod_keys keys = {"io.kubernetes.docker.type", "podsandbox", KUBELET_KEYS};
    _cleanup_free_ char *text =
        read_host_file(s, "%s/containers/%s/config.v2.json", data, path->container_id);
    if (text)
        n->runtime = RUNTIME_DOCKER;
    if (*path->pod_uid)
        return from_pod_keys(json_member(json_member(text, "Config"), "Labels"), &keys, n);
    return copy_json_name(json_member(text, "Name"), n->container);
}

static bool from_docker(struct name_source *s, const struct cgroup_path *path, struct names *n) {
    char data[PATH_MAX];
    return from_docker_data(s, find_docker_data(s, data) ? data : "/var/lib/docker", path, n) ||
           from_docker_data(s, "/var/snap/docker/common/var-lib-docker", path, n) ||
           (find_user_data(s, path, "/docker", data) && from_docker_data(s, data, path, n));
}

static bool from_podman_store(struct name_source *s, const char *home, const char *id,
                              struct names *n) {
    static const char *const drivers[] = {"overlay", "btrfs", "zfs", "vfs"};
    for (size_t i = 0; i < 2 * ARRAY_SIZE(drivers); i++) {
        _cleanup_free_ char *text =
            read_host_file(s, "%s/containers/storage/%s-containers/%scontainers.json", home,
                           drivers[i / 2], i % 2 ? "volatile-" : "");
        for (const char *entry = json_first(text); entry; entry = json_next(entry))
            if (json_equals(json_member(entry, "id"), id))
                return copy_json_name(json_first(json_member(entry, "names")), n->container);
    }
    return false;
}

static bool from_podman(struct name_source *s, const struct cgroup_path *path, struct names *n) {
    char data[PATH_MAX];
    return from_podman_store(s, "/var/lib", path->container_id, n) ||
           from_podman_store(s, "/run", path->container_id, n) ||
           (find_user_data(s, path, "", data) && from_podman_store(s, data, path->container_id, n));
}

static bool from_runtime(struct name_source *s, const struct cgroup_path *path, struct names *n) {
    switch (path->runtime) {
    case RUNTIME_CONTAINERD:
        return from_containerd(s, path->container_id, n);
    case RUNTIME_CRIO:
        return from_crio(s, path->container_id, n);
    case RUNTIME_DOCKER:
        return from_docker(s, path, n);
    case RUNTIME_PODMAN:
        return from_podman(s, path, n);
    default:
        if (!*path->pod_uid)
            return from_docker(s, path, n);
        n->runtime = RUNTIME_CONTAINERD;
        return from_docker(s, path, n) || from_containerd(s, path->container_id, n);
    }
}

static bool find(struct name_source *s, const struct cgroup_path *path, struct names *n) {
    if (path->kind == CGROUP_POD)
        return from_pod_logs(s, path->pod_uid, n);
    if (!*path->pod_uid)
        return from_runtime(s, path, n);
    /* A bare id does not tell its runtime, so there the state files come first. */
    if (path->runtime == RUNTIME_UNKNOWN)
        return from_runtime(s, path, n) || from_log_link(s, path->container_id, n);
    return from_log_link(s, path->container_id, n) || from_runtime(s, path, n);
}

int names_find(struct name_source *s, const struct cgroup_path *path, struct names *ret) {
    *ret = (struct names){.runtime = path->runtime};
    if (s->bytes_read > MAX_ROUND_BYTES)
        return -EBUSY;
    if (find(s, path, ret))
        return 0;
    *ret->namespace = *ret->pod = *ret->container = '\0';
    return s->container_logs.failed || s->pod_logs.failed ? -ENOMEM : -ENOENT;
}
