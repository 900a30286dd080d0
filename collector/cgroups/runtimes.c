#include "collector/cgroups/runtimes.h"

#include "collector/cgroups/background.h"
#include "collector/cgroups/stem.h"

/* The result is valid until the next JSON file is read. */
#define read_json(files, ...) host_parse_json(files, host_read(files, __VA_ARGS__))

#define CONTAINERD_TASKS "/containerd/io.containerd.runtime.v2.task"

/* containerd's own place, and that of k3s and RKE2. */
static const char *const containerd_tasks[] = {"/run" CONTAINERD_TASKS,
                                               "/run/k3s" CONTAINERD_TASKS};

/* The keys under which a runtime records what the kubelet told it. */
struct pod_keys {
    const char *type, *sandbox, *namespace, *pod, *container;
};

#define KUBELET_KEYS                                                                               \
    "io.kubernetes.pod.namespace", "io.kubernetes.pod.name", "io.kubernetes.container.name"

/* The text of a string that has no NUL in it; "" for any other value. */
static const char *text_of(const json_t *value) {
    const char *text = json_string_value(value);
    return text && strlen(text) == json_string_length(value) ? text : "";
}

static const char *text_at(const json_t *object, const char *key) {
    return text_of(json_object_get(object, key));
}

static bool from_pod_keys(const json_t *object, const struct pod_keys *keys, struct names *n) {
    n->is_sandbox = strcmp(text_at(object, keys->type), keys->sandbox) == 0;
    return n->is_sandbox || (copy_name(text_at(object, keys->namespace), n->namespace) &&
                             copy_name(text_at(object, keys->pod), n->pod) &&
                             copy_name(text_at(object, keys->container), n->container));
}

/* Takes the name of a container in no pod. Nomad ends it with a UUID that is new at each deploy. */
static bool take_container_name(const char *name, struct names *n) {
    if (!copy_name(starts_with(name, "/") ?: name, n->container)) /* Docker's begin with a slash */
        return false;
    snprintf(n->workload, sizeof(n->workload), "%.*s", (int)length_without_uuid(n->container),
             n->container);
    return true;
}

/* Where the containers of the user whose slice this is are kept. From the host's own passwd: a
 * look-up through NSS could reach the network, or the wrong host. */
static bool find_user_data(struct host_files *files, const struct cgroup_path *path,
                           const char *folder, char ret[PATH_MAX]) {
    _cleanup_free_ char *text = path->user ? host_read(files, "/etc/passwd") : NULL;
    for (char *rest = text; rest;) {
        char *line = strsep(&rest, "\n"), *fields[6];
        for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
            fields[i] = strsep(&line, ":");
        if (fields[5] && strtoul(fields[2], NULL, 10) == path->user)
            return snprintf(ret, PATH_MAX, "%s/.local/share%s", fields[5], folder) < PATH_MAX;
    }
    return false;
}

static bool from_containerd_pod(struct host_files *files, const char *id, struct names *n) {
    static const struct pod_keys keys = {
        "io.kubernetes.cri.container-type", "sandbox", "io.kubernetes.cri.sandbox-namespace",
        "io.kubernetes.cri.sandbox-name", "io.kubernetes.cri.container-name"};
    for (size_t i = 0; i < ARRAY_SIZE(containerd_tasks); i++) {
        json_t *config = read_json(files, "%s/k8s.io/%s/config.json", containerd_tasks[i], id);
        if (config)
            return from_pod_keys(json_object_get(config, "annotations"), &keys, n);
    }
    return false;
}

/* A name is unique only within one of containerd's namespaces, so the workload has both. */
static bool from_nerdctl_config(const json_t *config, const char *namespace, struct names *n) {
    const char *name = text_at(json_object_get(config, "annotations"), "nerdctl/name");
    char prefix[NAME_MAX + 1];
    if (!copy_name(namespace, prefix) || !take_container_name(name, n))
        return false;
    if (strcmp(prefix, "default") != 0)
        snprintf(n->workload, sizeof(n->workload), "%s/%s", prefix, n->container);
    n->runtime = RUNTIME_CONTAINERD;
    return true;
}

static bool from_nerdctl_tasks(struct host_files *files, const char *tasks,
                               const struct cgroup_path *path, struct names *n) {
    _cleanup_(buffer_done) struct buffer namespaces = {0};
    host_list(files, tasks, &namespaces);
    char *rest = namespaces.data;
    for (const char *namespace; (namespace = next_entry(&rest));) {
        json_t *config =
            read_json(files, "%s/%s/%s/config.json", tasks, namespace, path->container_id);
        if (config)
            return from_nerdctl_config(config, namespace, n);
    }
    return false;
}

static bool from_containerd(struct host_files *files, const struct cgroup_path *path,
                            struct names *n) {
    if (from_containerd_pod(files, path->container_id, n))
        return true;
    for (size_t i = 0; !*path->pod_uid && i < ARRAY_SIZE(containerd_tasks); i++)
        if (from_nerdctl_tasks(files, containerd_tasks[i], path, n))
            return true;
    char rootless[PATH_MAX];
    snprintf(rootless, sizeof(rootless), "/run/user/%lu" CONTAINERD_TASKS, path->user);
    return !*path->pod_uid && path->user &&
           lookup_in_background(from_nerdctl_tasks, files, rootless, path, n);
}

json_t *crio_read_config(struct host_files *files, const char *id) {
    return read_json(files, "/run/containers/storage/overlay-containers/%s/userdata/config.json",
                     id);
}

static bool from_crio(struct host_files *files, const char *id, struct names *n) {
    static const struct pod_keys keys = {"io.kubernetes.cri-o.ContainerType", "sandbox",
                                         KUBELET_KEYS};
    return from_pod_keys(json_object_get(crio_read_config(files, id), "annotations"), &keys, n);
}

/* Swarm and ECS give each container a new name, and keep the lasting one in its labels. */
static void take_scheduler_labels(const json_t *labels, struct names *n) {
    char group[NAME_MAX + 1], name[NAME_MAX + 1];
    if (copy_name(text_at(labels, "com.docker.swarm.service.name"), name))
        snprintf(n->workload, sizeof(n->workload), "%s", name);
    else if (copy_name(text_at(labels, "com.amazonaws.ecs.task-definition-family"), group) &&
             copy_name(text_at(labels, "com.amazonaws.ecs.container-name"), name))
        snprintf(n->workload, sizeof(n->workload), "%s/%s", group, name);
}

/* With userns-remap, Docker keeps everything one level down, in a folder named UID.GID. */
static char *read_docker_config(struct host_files *files, const char *data, const char *id) {
    char *text = host_read(files, "%s/containers/%s/config.v2.json", data, id);
    _cleanup_(buffer_done) struct buffer folders = {0};
    if (!text)
        host_list(files, data, &folders);
    char *rest = folders.data;
    for (const char *folder; !text && (folder = next_entry(&rest));)
        if (consists_of(folder, DIGITS "."))
            text = host_read(files, "%s/%s/containers/%s/config.v2.json", data, folder, id);
    return text;
}

static bool from_docker_data(struct host_files *files, const char *data,
                             const struct cgroup_path *path, struct names *n) {
    static const struct pod_keys keys = {"io.kubernetes.docker.type", "podsandbox", KUBELET_KEYS};
    json_t *config = host_parse_json(files, read_docker_config(files, data, path->container_id));
    json_t *labels = json_object_get(json_object_get(config, "Config"), "Labels");
    if (config)
        n->runtime = RUNTIME_DOCKER;
    if (*path->pod_uid)
        return from_pod_keys(labels, &keys, n);
    if (!take_container_name(text_at(config, "Name"), n))
        return false;
    take_scheduler_labels(labels, n);
    return true;
}

static bool find_docker_data_root(struct host_files *files, char ret[PATH_MAX]) {
    const char *root = text_at(read_json(files, "/etc/docker/daemon.json"), "data-root");
    return *root == '/' && snprintf(ret, PATH_MAX, "%s", root) < PATH_MAX;
}

static bool from_docker(struct host_files *files, const struct cgroup_path *path, struct names *n) {
    char data[PATH_MAX];
    bool found = find_docker_data_root(files, data)
                     ? lookup_in_background(from_docker_data, files, data, path, n)
                     : from_docker_data(files, "/var/lib/docker", path, n);
    return found || from_docker_data(files, "/var/snap/docker/common/var-lib-docker", path, n) ||
           (find_user_data(files, path, "/docker", data) &&
            lookup_in_background(from_docker_data, files, data, path, n));
}

static bool from_podman_store(struct host_files *files, const char *data,
                              const struct cgroup_path *path, struct names *n) {
    static const char *const drivers[] = {"overlay", "btrfs", "zfs", "vfs"};
    for (size_t i = 0; i < 2 * ARRAY_SIZE(drivers); i++) {
        json_t *store = read_json(files, "%s/containers/storage/%s-containers/%scontainers.json",
                                  data, drivers[i / 2], i % 2 ? "volatile-" : "");
        for (size_t j = 0; j < json_array_size(store); j++) {
            const json_t *entry = json_array_get(store, j);
            const json_t *names = json_object_get(entry, "names");
            if (strcmp(text_at(entry, "id"), path->container_id) == 0)
                return take_container_name(text_of(json_array_get(names, 0)), n);
        }
    }
    return false;
}

static bool from_podman(struct host_files *files, const struct cgroup_path *path, struct names *n) {
    char data[PATH_MAX];
    return from_podman_store(files, "/var/lib", path, n) ||
           from_podman_store(files, "/run", path, n) ||
           (find_user_data(files, path, "", data) &&
            lookup_in_background(from_podman_store, files, data, path, n));
}

bool runtime_find_names(struct host_files *files, const struct cgroup_path *path, struct names *n) {
    switch (path->runtime) {
    case RUNTIME_CONTAINERD:
        return from_containerd(files, path, n);
    case RUNTIME_CRIO:
        return from_crio(files, path->container_id, n);
    case RUNTIME_DOCKER:
        return from_docker(files, path, n);
    case RUNTIME_PODMAN:
        return from_podman(files, path, n);
    default:
        if (*path->pod_uid)
            n->runtime = RUNTIME_CONTAINERD;
        return from_docker(files, path, n) || from_containerd(files, path, n);
    }
}
