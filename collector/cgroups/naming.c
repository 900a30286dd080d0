#include "collector/cgroups/naming.h"

#include "base/buffer.h"
#include "collector/cgroups/stem.h"

/* Holds NAMESPACE/POD/CONTAINER. */
#define FULL_NAME_SIZE (3 * NAME_MAX + 3)

int naming_look_up(struct name_lookup *lookup, const char *path, struct naming *ret) {
    *ret = (struct naming){0};
    cgroup_path_parse(path, &ret->parsed);
    if (ret->parsed.kind != CGROUP_POD && ret->parsed.kind != CGROUP_CONTAINER)
        return 0;
    int r = name_lookup_find(lookup, &ret->parsed, &ret->names);
    ret->is_named = r >= 0;
    return r;
}

/* Appends the rule's name if it matches `text`, with $1 to $9 filled in. */
static void apply_rule(const struct workload_rule *rule, const char *text, struct buffer *b) {
    regmatch_t groups[10];
    if (regexec(&rule->match, text, ARRAY_SIZE(groups), groups, 0) != 0)
        return;
    for (const char *at = rule->name; *at; at++) {
        if (at[0] != '$' || at[1] < '1' || at[1] > '9') {
            buffer_append(b, at, 1);
            continue;
        }
        const regmatch_t *group = &groups[*++at - '0'];
        if (group->rm_so >= 0)
            buffer_append(b, text + group->rm_so, (size_t)(group->rm_eo - group->rm_so));
    }
}

/* Paths start with a slash and names do not. A pattern that would match the name after a slash too,
 * such as 'nginx' or '^.*nginx', may have been written for paths, and so is kept to them. */
static void apply_rule_to_name(const struct workload_rule *rule, const char *name,
                               struct buffer *b) {
    char as_path[1 + FULL_NAME_SIZE];
    snprintf(as_path, sizeof(as_path), "/%s", name);
    if (*name && regexec(&rule->match, as_path, 0, NULL, 0) == REG_NOMATCH)
        apply_rule(rule, name, b);
}

static size_t pod_workload_length(const struct cgroup_path *parsed, const struct names *names) {
    /* A static pod has no controller: what looks like a suffix is the end of its node's name. */
    if (!strchr(parsed->pod_uid, '-'))
        return strlen(names->pod);
    size_t length = pod_stem_length(names->pod);
    return names->is_deployment_config ? MIN(length, deployment_config_length(names->pod)) : length;
}

/* NAMESPACE/POD or NAMESPACE/POD/CONTAINER, with the first `pod_length` bytes of the pod's name. */
static void format_pod(const struct names *names, size_t pod_length, char ret[FULL_NAME_SIZE]) {
    snprintf(ret, FULL_NAME_SIZE, "%s/%.*s%s%s", names->namespace, (int)pod_length, names->pod,
             *names->container ? "/" : "", names->container);
}

static void append_workload(const struct cgroup_config *config, const char *path,
                            const struct cgroup_path *parsed, const struct names *names,
                            struct buffer *b) {
    char from_runtime[FULL_NAME_SIZE], built_in[FULL_NAME_SIZE];
    if (*names->pod) {
        format_pod(names, strlen(names->pod), from_runtime);
        format_pod(names, pod_workload_length(parsed, names), built_in);
    } else {
        snprintf(from_runtime, sizeof(from_runtime), "%s", names->container);
        snprintf(built_in, sizeof(built_in), "%s",
                 *names->workload ? names->workload : parsed->workload);
    }
    for (size_t i = 0; i < config->n_workloads && b->size == 0; i++) {
        apply_rule(&config->workloads[i], path, b);
        if (b->size == 0)
            apply_rule_to_name(&config->workloads[i], from_runtime, b);
        if (b->size == 0)
            apply_rule_to_name(&config->workloads[i], built_in, b);
    }
    if (b->size == 0)
        buffer_puts(b, *built_in ? built_in : path);
}

int naming_apply(const struct naming *naming, const struct cgroup_config *config,
                 struct series *series) {
    static const char *const schemes[] = {
        [RUNTIME_CONTAINERD] = "containerd",
        [RUNTIME_CRIO] = "cri-o",
        [RUNTIME_DOCKER] = "docker",
        [RUNTIME_PODMAN] = "podman",
    };
    if (naming->is_named) {
        series->names = series->names ?: malloc(sizeof(*series->names));
        if (!series->names)
            return -ENOMEM;
        *series->names = naming->names;
    }
    const struct names *names = series->names ?: &naming->names;
    const struct cgroup_path *parsed = &naming->parsed;
    _cleanup_(buffer_done) struct buffer workload = {0};
    append_workload(config, series->path, parsed, names, &workload);
    if (workload.failed)
        return -ENOMEM;

    char id[sizeof("containerd://") + CONTAINER_ID_LENGTH] = "";
    if (parsed->kind == CGROUP_CONTAINER && names->runtime != RUNTIME_UNKNOWN)
        snprintf(id, sizeof(id), "%s://%s", schemes[names->runtime], parsed->container_id);
    bool in_pod = *names->pod && *names->container;
    const struct cgroup_labels labels = {
        .cgroup = series->path,
        .workload = workload.data,
        .namespace = in_pod ? names->namespace : "",
        .pod = in_pod ? names->pod : "",
        .container = in_pod ? names->container : "",
        .unit = parsed->unit,
        .container_id = id,
        .uid = parsed->pod_uid,
    };
    return series_label(series, &labels);
}
