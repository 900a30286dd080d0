#include "collector/cgroups/lookup.h"

#include "collector/cgroups/runtimes.h"
#include "collector/cgroups/stem.h"

/* Users choose how many containers they have, and how large their files are. */
#define MAX_ROUND_BYTES (16U << 20)

void name_lookup_done(struct name_lookup *l) {
    host_files_done(&l->files);
    buffer_done(&l->container_logs);
    buffer_done(&l->pod_logs);
}

/* Copies what precedes `ending` in the name of an entry. The directory is listed once a round. */
static bool find_entry(struct name_lookup *l, const char *directory, struct buffer *listing,
                       const char *ending, char ret[NAME_MAX + 1]) {
    if (listing->size == 0)
        host_list(&l->files, directory, listing);
    const char *end = listing->data ? strstr(listing->data, ending) : NULL;
    if (!end)
        return false;
    const char *start = (char *)memrchr(listing->data, '/', (size_t)(end - listing->data)) + 1;
    snprintf(ret, NAME_MAX + 1, "%.*s", (int)(end - start), start);
    return true;
}

static bool find_log_link(struct name_lookup *l, const char *ending, char ret[NAME_MAX + 1]) {
    return find_entry(l, "/var/log/containers", &l->container_logs, ending, ret);
}

/* /var/log/pods/NAMESPACE_POD_UID */
static bool from_pod_logs(struct name_lookup *l, const char *uid, struct names *n) {
    char ending[UUID_LENGTH + 3], entry[NAME_MAX + 1], *rest = entry;
    snprintf(ending, sizeof(ending), "_%s/", uid);
    return find_entry(l, "/var/log/pods", &l->pod_logs, ending, entry) &&
           copy_name(strsep(&rest, "_"), n->namespace) && copy_name(rest, n->pod);
}

/* /var/log/containers/POD_NAMESPACE_CONTAINER-ID.log. The kubelet cuts a name that would be too
 * long, which takes the end off the id. */
static bool from_log_link(struct name_lookup *l, const char *id, struct names *n) {
    char ending[CONTAINER_ID_LENGTH + 7], entry[NAME_MAX + 1], *rest = entry;
    snprintf(ending, sizeof(ending), "-%.12s", id);
    if (!find_log_link(l, ending, entry)) {
        n->kubelet_omits_it = l->container_logs.size > 1;
        return false;
    }
    return copy_name(strsep(&rest, "_"), n->pod) && copy_name(strsep(&rest, "_"), n->namespace) &&
           copy_name(rest, n->container);
}

/* The pod's annotation says so for certain. The DaemonSet cannot read that, and goes by the shape
 * of the name on a node that runs pods in OpenShift's own namespaces. */
static bool is_deployment_config(struct name_lookup *l, const struct cgroup_path *path,
                                 const char *pod) {
    if (!deployment_config_length(pod))
        return false;
    const json_t *config =
        path->runtime == RUNTIME_CRIO ? crio_read_config(&l->files, path->container_id) : NULL;
    if (config)
        return json_object_get(json_object_get(config, "annotations"),
                               "openshift.io/deployment-config.name");
    char entry[NAME_MAX + 1];
    return find_log_link(l, "_openshift-", entry);
}

static bool find_container(struct name_lookup *l, const struct cgroup_path *path, struct names *n) {
    const char *id = path->container_id;
    bool found;
    if (!*path->pod_uid)
        found = runtime_find_names(&l->files, path, n);
    else if (path->runtime == RUNTIME_UNKNOWN) /* only the state files tell the runtime */
        found =
            runtime_find_names(&l->files, path, n) || (!l->files.error && from_log_link(l, id, n));
    else
        found = from_log_link(l, id, n) || runtime_find_names(&l->files, path, n);
    n->is_deployment_config = found && is_deployment_config(l, path, n->pod);
    return found;
}

/* On a hybrid host the two modes follow different hierarchies, and either may have the pod. */
static void list_children(struct name_lookup *l, const char *cgroup, struct buffer *ret) {
    static const enum cgroup_hierarchy_use uses[] = {CGROUP_FOR_WORKLOADS, CGROUP_FOR_PERF_EVENTS};
    for (size_t i = 0; i < ARRAY_SIZE(uses); i++) {
        struct cgroup_hierarchy *h = &l->hierarchies[i];
        char directory[PATH_MAX];
        struct problem problem;
        if (!*h->mount && cgroup_hierarchy_find(l->files.kernel, uses[i], h, &problem) < 0)
            continue;
        bool is_repeat = i > 0 && strcmp(h->mount, l->hierarchies[0].mount) == 0;
        if (!is_repeat && snprintf(directory, PATH_MAX, "%s%s", h->mount, cgroup) < PATH_MAX)
            list_entries(&l->files, directory, ret);
    }
}

/* A pod's names are those of any container in it. */
static bool from_child(struct name_lookup *l, const struct cgroup_path *pod, const char *child,
                       struct names *n) {
    char text[PATH_MAX];
    struct cgroup_path path;
    struct names names = {0};
    snprintf(text, sizeof(text), "%s/%s", pod->text, child);
    cgroup_path_parse(text, &path);
    if (path.kind != CGROUP_CONTAINER || !find_container(l, &path, &names) || names.is_sandbox)
        return false;
    n->is_deployment_config = names.is_deployment_config;
    return copy_name(names.namespace, n->namespace) && copy_name(names.pod, n->pod);
}

static bool find_pod(struct name_lookup *l, const struct cgroup_path *path, struct names *n) {
    _cleanup_(buffer_done) struct buffer children = {0};
    list_children(l, path->text, &children);
    char *rest = children.data;
    for (const char *child; (child = next_entry(&rest));)
        if (from_child(l, path, child, n))
            return true;
    if (!from_pod_logs(l, path->pod_uid, n))
        return false;
    n->is_deployment_config = is_deployment_config(l, path, n->pod);
    return true;
}

int name_lookup_find(struct name_lookup *l, const struct cgroup_path *path, struct names *ret) {
    *ret = (struct names){.runtime = path->runtime};
    if (l->files.bytes_read > MAX_ROUND_BYTES)
        return -EBUSY;
    l->files.error = 0;
    if (path->kind == CGROUP_POD ? find_pod(l, path, ret) : find_container(l, path, ret))
        return 0;
    *ret->namespace = *ret->pod = *ret->container = *ret->workload = '\0';
    return l->container_logs.failed || l->pod_logs.failed ? -ENOMEM : l->files.error ?: -ENOENT;
}
