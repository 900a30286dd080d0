#include "config/cgroups_section.h"

#include <errno.h>
#include <string.h>

#include "config/duration.h"

enum {
    MAX_DEPTH = 64,
    MAX_COUNT = 100000,
    MAX_DESCRIPTORS = 1 << 20,
    MAX_GLOBS = 256,
    MAX_GLOB_LENGTH = 1024,
    MAX_RULES = 64,
};

/* Tools that speak YAML 1.1 read an unquoted `off` as a boolean, and write it back as false. */
static bool is_off(const struct yml_node *node) {
    bool on = true;
    return yml_bool(node, &on, NULL) == 0 && !on;
}

static int parse_mode(const struct yml_node *node, void *to, struct problem *problem) {
    static const char *const names[] = {[CGROUP_MODE_AUTO] = "auto",
                                        [CGROUP_MODE_BPF] = "bpf",
                                        [CGROUP_MODE_PERF] = "perf",
                                        [CGROUP_MODE_OFF] = "off",
                                        NULL};
    unsigned mode = CGROUP_MODE_OFF;
    int r = is_off(node) ? 0 : yml_choice(node, names, &mode, problem);
    *(enum cgroup_mode *)to = mode;
    return r;
}

/* A bare number is refused: 0.5 could be meant as a share or as a percentage. */
static int parse_budget(const struct yml_node *node, void *to, struct problem *problem) {
    const char *text = node->text;
    double *share = to;
    if (is_off(node)) {
        *share = 0;
        return 0;
    }
    char *end;
    double percent = strtod(text, &end);
    if (end != text + strspn(text, "0123456789.") || strcmp(end + strspn(end, " "), "%") != 0 ||
        percent < 0.001 || percent > 100)
        return yml_fail(node, problem,
                        "\"%.80s\" is not off or a percentage from 0.001%% to 100%%, such as 0.5%%",
                        text);
    *share = percent / 100;
    return 0;
}

static int check_glob(const struct yml_node *node, const char *glob, struct problem *problem) {
    if (strlen(glob) > MAX_GLOB_LENGTH)
        return yml_fail(node, problem, "a pattern is longer than %d bytes", MAX_GLOB_LENGTH);
    if (glob[0] != '/' && glob[0] != '*')
        return yml_fail(node, problem,
                        "\"%.80s\" can match no cgroup: paths start with /, as in /system.slice/*",
                        glob);
    if (strstr(glob, ", ") || strstr(glob, ",/") || strstr(glob, " - /"))
        return yml_fail(node, problem, "\"%.80s\" is one pattern; write a list as [/a, /b]", glob);
    return 0;
}

static int read_globs(const struct yml_node *list, char ***globs, size_t *n,
                      struct problem *problem) {
    size_t count = yml_count(list);
    if (count > MAX_GLOBS)
        return yml_fail(list, problem, "more than %d patterns", MAX_GLOBS);
    if (count && !(*globs = calloc(count, sizeof(char *))))
        return -ENOMEM;
    int r = 0;
    for (size_t i = 0; r == 0 && i < count; i++) {
        const struct yml_node *item = yml_item(list, i);
        r = yml_strdup(item, &(*globs)[*n], problem);
        if (r == 0 && item)
            r = check_glob(item, (*globs)[(*n)++], problem);
    }
    return r;
}

static int read_include(const struct yml_node *list, void *to, struct problem *problem) {
    struct cgroup_config *config = to;
    return read_globs(list, &config->include, &config->n_include, problem);
}

static int read_exclude(const struct yml_node *list, void *to, struct problem *problem) {
    struct cgroup_config *config = to;
    return read_globs(list, &config->exclude, &config->n_exclude, problem);
}

static int read_workloads(const struct yml_node *list, void *to, struct problem *problem) {
    struct cgroup_config *config = to;
    size_t count = yml_count(list);
    if (count > MAX_RULES)
        return yml_fail(list, problem, "more than %d rules", MAX_RULES);
    if (count && !(config->workloads = calloc(count, sizeof(*config->workloads))))
        return -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        const struct yml_node *item = yml_item(list, i);
        if (!item)
            continue;
        int r = workload_rule_read(item, &config->workloads[config->n_workloads], problem);
        if (r < 0)
            return r;
        config->n_workloads++;
    }
    return 0;
}

static int parse_age(const struct yml_node *node, void *ns, struct problem *problem) {
    return duration_read(node, "0", "1d", ns, problem);
}

static int parse_host_root(const struct yml_node *node, void *path, struct problem *problem) {
    if (node->text[0] != '/')
        return yml_fail(node, problem, "\"%.80s\" is not an absolute path", node->text);
    return yml_strdup(node, path, problem);
}

static int parse_max_descriptors(const struct yml_node *node, void *max, struct problem *problem) {
    if (strcasecmp(node->text, "auto") != 0 &&
        yml_unsigned(node, 1, MAX_DESCRIPTORS, max, NULL) < 0)
        return yml_fail(node, problem, "\"%.80s\" is not auto or a number from 1 to %d", node->text,
                        MAX_DESCRIPTORS);
    return 0;
}

int cgroup_config_read(const struct yml_node *section, struct cgroup_config *config,
                       struct problem *problem) {
    *config = (struct cgroup_config){.mode = CGROUP_MODE_AUTO,
                                     .max_depth = 4,
                                     .max_count = 1000,
                                     .min_age_ns = 30 * NS_PER_S,
                                     .linger_ns = 60 * NS_PER_S,
                                     .overhead_budget = 0.01,
                                     .host_root = strdup("/"),
                                     .max_descriptors = MAX_DESCRIPTORS_AUTO};
    const struct yml_field fields[] = {
        {"mode", .parse = parse_mode, .to = &config->mode},
        {"max_depth", .number = &config->max_depth, .max = MAX_DEPTH},
        {"max_count", .number = &config->max_count, .min = 1, .max = MAX_COUNT},
        {"include", .read = read_include, .to = config},
        {"exclude", .read = read_exclude, .to = config},
        {"min_age", .parse = parse_age, .to = &config->min_age_ns},
        {"linger", .parse = parse_age, .to = &config->linger_ns},
        {"overhead_budget", .parse = parse_budget, .to = &config->overhead_budget},
        {"workloads", .read = read_workloads, .to = config},
        {"host_root", .parse = parse_host_root, .to = &config->host_root},
        {"max_descriptors", .parse = parse_max_descriptors, .to = &config->max_descriptors},
        {0},
    };
    return config->host_root ? yml_read(section, fields, problem) : -ENOMEM;
}

static void free_strings(char **strings, size_t n) {
    for (size_t i = 0; i < n; i++)
        free(strings[i]);
    free(strings);
}

void cgroup_config_done(struct cgroup_config *config) {
    for (size_t i = 0; i < config->n_workloads; i++)
        workload_rule_done(&config->workloads[i]);
    free(config->workloads);
    free_strings(config->include, config->n_include);
    free_strings(config->exclude, config->n_exclude);
    free(config->host_root);
}
