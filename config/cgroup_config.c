#include "config/cgroup_config.h"

#include "config/duration.h"

enum {
    MAX_DEPTH = 64,
    MAX_COUNT = 100000,
    MAX_DESCRIPTORS = 1 << 20,
    MAX_GLOB_LENGTH = 1024,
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

static int add_glob(const struct yml_node *node, char **globs, size_t *n, struct problem *problem) {
    char *glob = node->text;
    if (*n == CONFIG_MAX_GLOBS)
        return yml_fail(node->parent, problem, "more than %d patterns", CONFIG_MAX_GLOBS);
    if (strlen(glob) > MAX_GLOB_LENGTH)
        return yml_fail(node, problem, "a pattern is longer than %d bytes", MAX_GLOB_LENGTH);
    if (glob[0] != '/' && glob[0] != '*')
        return yml_fail(node, problem,
                        "\"%.80s\" can match no cgroup: paths start with /, as in /system.slice/*",
                        glob);
    if (strstr(glob, ", ") || strstr(glob, ",/") || strstr(glob, " - /"))
        return yml_fail(node, problem, "\"%.80s\" is one pattern; write a list as [/a, /b]", glob);
    globs[(*n)++] = glob;
    return 0;
}

static int add_include(const struct yml_node *node, void *to, struct problem *problem) {
    struct cgroup_config *config = to;
    return add_glob(node, config->include, &config->n_include, problem);
}

static int add_exclude(const struct yml_node *node, void *to, struct problem *problem) {
    struct cgroup_config *config = to;
    return add_glob(node, config->exclude, &config->n_exclude, problem);
}

static int add_workload(const struct yml_node *node, void *to, struct problem *problem) {
    struct cgroup_config *config = to;
    if (config->n_workloads == CONFIG_MAX_RULES)
        return yml_fail(node->parent, problem, "more than %d rules", CONFIG_MAX_RULES);
    int r = workload_rule_read(node, &config->workloads[config->n_workloads], problem);
    if (r >= 0)
        config->n_workloads++;
    return r;
}

static int parse_age(const struct yml_node *node, void *ns, struct problem *problem) {
    return duration_read(node, "0", "1d", ns, problem);
}

static int parse_host_root(const struct yml_node *node, void *path, struct problem *problem) {
    if (node->text[0] != '/')
        return yml_fail(node, problem, "\"%.80s\" is not an absolute path", node->text);
    return yml_string(node, path, problem);
}

static int parse_max_descriptors(const struct yml_node *node, void *max, struct problem *problem) {
    if (strcasecmp(node->text, "auto") != 0 &&
        yml_unsigned(node, 1, MAX_DESCRIPTORS, max, NULL) < 0)
        return yml_fail(node, problem, "\"%.80s\" is not auto or a number from 1 to %d", node->text,
                        MAX_DESCRIPTORS);
    return 0;
}

static int parse_stats_interval(const struct yml_node *node, void *ns, struct problem *problem) {
    *(uint64_t *)ns = 0;
    return is_off(node) ? 0 : duration_read(node, "1s", "1h", ns, problem);
}

int cgroup_config_read(const struct yml_node *section, struct cgroup_config *config,
                       struct problem *problem) {
    *config = (struct cgroup_config){.mode = CGROUP_MODE_AUTO,
                                     .max_depth = 4,
                                     .max_count = 1000,
                                     .min_age_ns = 30 * NS_PER_S,
                                     .linger_ns = 60 * NS_PER_S,
                                     .overhead_budget = 0.01,
                                     .host_root = "/",
                                     .max_descriptors = MAX_DESCRIPTORS_AUTO,
                                     .kernel_stats_interval_ns = 15 * NS_PER_S};
    const struct yml_field fields[] = {
        {"mode", .parse = parse_mode, .to = &config->mode},
        {"max_depth", .number = &config->max_depth, .max = MAX_DEPTH},
        {"max_count", .number = &config->max_count, .min = 1, .max = MAX_COUNT},
        {"include", YML_EACH, .parse = add_include, .to = config},
        {"exclude", YML_EACH, .parse = add_exclude, .to = config},
        {"min_age", .parse = parse_age, .to = &config->min_age_ns},
        {"linger", .parse = parse_age, .to = &config->linger_ns},
        {"overhead_budget", .parse = parse_budget, .to = &config->overhead_budget},
        {"workloads", YML_EACH, .read = add_workload, .to = config},
        {"host_root", .parse = parse_host_root, .to = &config->host_root},
        {"max_descriptors", .parse = parse_max_descriptors, .to = &config->max_descriptors},
        {"kernel_stats_interval", .parse = parse_stats_interval,
         .to = &config->kernel_stats_interval_ns},
        {0},
    };
    return yml_read(section, fields, problem);
}

void cgroup_config_done(struct cgroup_config *config) {
    for (size_t i = 0; i < config->n_workloads; i++)
        regfree(&config->workloads[i].match);
}
