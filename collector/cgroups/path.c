#include "collector/cgroups/path.h"

#include <stdio.h>

#include "base/macros.h"
#include "collector/cgroups/jobs.h"
#include "collector/cgroups/machines.h"
#include "collector/cgroups/stem.h"

/* kubepods/[QOS/]podUID, or kubepods-[QOS-]podUID.slice with underscores for the hyphens. A static
 * pod has a hash of 32 digits for a UID. */
static bool parse_pod(const char *name, struct cgroup_path *p) {
    const char *in_slice = ends_with(name, ".slice") ? strstr(name, "-pod") : NULL;
    const char *uid = after(in_slice ? in_slice + 1 : name, "pod");
    size_t length = uid ? strspn(uid, HEX "-_") : 0;
    if (length < 32 || length > UUID_LENGTH || strcmp(uid + length, in_slice ? ".slice" : "") != 0)
        return false;
    for (size_t i = 0; i < length; i++)
        p->pod_uid[i] = uid[i] == '_' ? '-' : uid[i];
    p->pod_uid[length] = '\0';
    return true;
}

static bool is_container_id(const char *id) {
    return id && strspn(id, HEX) == CONTAINER_ID_LENGTH &&
           (!id[CONTAINER_ID_LENGTH] || strcmp(id + CONTAINER_ID_LENGTH, ".scope") == 0);
}

static bool parse_container(const char *parent, const char *name, struct cgroup_path *p) {
    static const struct {
        const char *prefix;
        enum runtime runtime;
    } forms[] = {
        {"cri-containerd-", RUNTIME_CONTAINERD},
        {"crio-", RUNTIME_CRIO},
        {"docker-", RUNTIME_DOCKER},
        {"libpod-", RUNTIME_PODMAN},
        {"libpod-payload-", RUNTIME_PODMAN}, /* inside a service, with --cgroups=split */
        {"nerdctl-", RUNTIME_CONTAINERD},
        {"", RUNTIME_UNKNOWN},
    };
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        const char *id = after(name, forms[i].prefix);
        if (!is_container_id(id))
            continue;
        p->runtime = strcmp(parent, "docker") == 0 ? RUNTIME_DOCKER : forms[i].runtime;
        memcpy(p->container_id, id, CONTAINER_ID_LENGTH);
        return true;
    }
    return false;
}

/* A runtime on the cgroupfs driver, under a kubelet on systemd's, takes SLICE:PREFIX:ID for the
 * name of a directory. */
static bool parse_pod_and_container(const char *name, struct cgroup_path *p) {
    char slice[NAME_MAX + 1], container[NAME_MAX + 1];
    const char *first = strchr(name, ':'), *last = strrchr(name, ':');
    if (first == last || !is_container_id(last + 1))
        return false;
    snprintf(slice, sizeof(slice), "%.*s", (int)(first - name), name);
    snprintf(container, sizeof(container), "%.*s-%s", (int)(last - first - 1), first + 1, last + 1);
    if (!parse_container("", container, p))
        return false;
    parse_pod(slice, p);
    return true;
}

/* A unit's own subgroups belong to it. A slice only holds units, so it passes nothing on. */
static void parse_unit(const char *name, struct cgroup_path *p) {
    static const char *const types[] = {".service", ".scope", ".slice",
                                        ".socket",  ".mount", ".swap"};
    if (ends_with(p->unit, ".slice"))
        *p->unit = *p->workload = '\0';
    for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
        if (!ends_with(name, types[i]))
            continue;
        /* systemd puts an underscore before a name that could clash with a kernel file. */
        snprintf(p->unit, sizeof(p->unit), "%s", name + (*name == '_'));
        memcpy(p->workload, p->unit, sizeof(p->unit));
        unit_strip_instance(p->workload);
    }
    if (!p->user && after(name, "user-") && ends_with(name, ".slice"))
        p->user = strtoul(after(name, "user-"), NULL, 10);
}

/* The process that a runtime leaves beside each container. */
static bool is_monitor(const char *name) {
    return after(name, "crio-conmon-") || after(name, "libpod-conmon-") ||
           after(name, "lxc.monitor.") || strcmp(name, "lxc.monitor") == 0;
}

static enum cgroup_kind parse_component(const char *parent, const char *name,
                                        struct cgroup_path *p) {
    if (p->kind != CGROUP_PLAIN && p->kind != CGROUP_POD)
        return CGROUP_PART;
    if (is_monitor(name) || machine_is_inside_unit(p->unit, name))
        return CGROUP_PART;
    parse_unit(name, p);
    if (parse_pod(name, p)) {
        *p->workload = '\0';
        return CGROUP_POD;
    }
    if (parse_container(parent, name, p) || parse_pod_and_container(name, p)) {
        *p->workload = '\0';
        return CGROUP_CONTAINER;
    }
    if (machine_parse(parent, name, p->workload))
        return CGROUP_MACHINE;
    return job_parse(p->unit, parent, name, p->workload) ? CGROUP_JOB : CGROUP_PLAIN;
}

void cgroup_path_parse(const char *path, struct cgroup_path *ret) {
    char parent[NAME_MAX + 1] = "", name[NAME_MAX + 1];
    *ret = (struct cgroup_path){0};
    snprintf(ret->text, sizeof(ret->text), "%s", path);
    while (*(path += strspn(path, "/"))) {
        size_t length = strcspn(path, "/");
        snprintf(name, sizeof(name), "%.*s", (int)MIN(length, NAME_MAX), path);
        ret->kind = parse_component(parent, name, ret);
        ret->depth++;
        memcpy(parent, name, strlen(name) + 1);
        path += length;
    }
}
