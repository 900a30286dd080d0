#include "config/config.h"

#include "base/text.h"
#include "config/duration.h"
#include "config/listen_address.h"
#include "config/yaml.h"

enum {
    MAX_COUNTERS_LIMIT = 64,
    MAX_DEPTH = 64,
    MAX_COUNT = 100000,
    MAX_DESCRIPTORS = 1 << 20,
    MAX_GLOB_LENGTH = 1024,
};

void config_free(struct config *config) {
    if (!config)
        return;
    for (size_t i = 0; i < config->cgroups.n_workloads; i++)
        regfree(&config->cgroups.workloads[i].match);
    yml_free(config->tree);
    free(config);
}

static int parse_interval(const struct yml_node *node, void *ns, struct problem *problem) {
    return duration_read(node, "100ms", "1h", ns, problem);
}

static int parse_listen(const struct yml_node *node, void *listen, struct problem *problem) {
    struct problem cause;
    if (listen_address_parse(node->text, &(struct listen_address){0}, &cause) < 0)
        return yml_fail(node, problem, "%s", cause.text);
    return yml_string(node, listen, problem);
}

static int add_custom_signal(const struct yml_node *node, void *to, struct problem *problem) {
    struct config *config = to;
    return custom_signal_read(node, config->custom, &config->n_custom, problem);
}

static bool is_custom_signal(const struct config *config, const char *name) {
    const char *bare = starts_with(name, "custom_") ?: name;
    for (size_t i = 0; i < config->n_custom; i++)
        if (strcmp(config->custom[i].name, name) == 0 || strcmp(config->custom[i].name, bare) == 0)
            return true;
    return false;
}

static int fail_unknown_signal(const struct yml_node *node, struct problem *problem) {
    if (strpbrk(node->text, ", "))
        return yml_fail(node, problem, "\"%.80s\" is one name; write a list as [default, loads]",
                        node->text);
    const char *names[SIGNAL_COUNT + 3] = {[SIGNAL_COUNT] = "minimal", "default", "full"};
    for (int id = 0; id < SIGNAL_COUNT; id++)
        names[id] = signal_definitions[id].name;
    return yml_fail(node, problem,
                    "unknown signal \"%.80s\"; did you mean %s? `memstall events` lists them",
                    node->text, text_nearest(node->text, names, ARRAY_SIZE(names)));
}

static bool select_signals(struct config *config, const char *name) {
    bool full = strcmp(name, "full") == 0, standard = strcmp(name, "default") == 0;
    bool minimal = strcmp(name, "minimal") == 0;
    int named = signal_find(name);
    for (int id = 0; id < SIGNAL_COUNT; id++)
        config->signals[id] |=
            full || id == named || (standard && signal_definitions[id].in_default);
    config->minimal |= minimal;
    return full || standard || minimal || named >= 0 || is_custom_signal(config, name);
}

static int read_signals(const struct yml_node *list, struct config *config,
                        struct problem *problem) {
    bool any = config->n_custom > 0;
    if (!list)
        any = select_signals(config, "default");
    for (size_t i = 0; i < yml_count(list); i++) {
        const char *name = NULL;
        int r = yml_string(yml_item(list, i), &name, problem);
        if (r < 0)
            return r;
        if (name && !select_signals(config, name))
            return fail_unknown_signal(yml_item(list, i), problem);
        any |= name != NULL;
    }
    return any ? 0 : yml_fail(list, problem, "nothing to count; name a signal or a profile");
}

static int parse_max_counters(const struct yml_node *node, void *to, struct problem *problem) {
    int *max_counters = to;
    unsigned number = 0;
    if (strcasecmp(node->text, "auto") == 0)
        *max_counters = MAX_COUNTERS_AUTO;
    else if (strcasecmp(node->text, "all") == 0)
        *max_counters = MAX_COUNTERS_ALL;
    else if (yml_unsigned(node, 1, MAX_COUNTERS_LIMIT, &number, NULL) == 0)
        *max_counters = (int)number;
    else
        return yml_fail(node, problem, "\"%.80s\" is not auto, all or a number from 1 to %d",
                        node->text, MAX_COUNTERS_LIMIT);
    return 0;
}

static int add_cpus(const struct yml_node *node, void *cpus, struct problem *problem) {
    struct cpuset set;
    if (cpuset_parse(node->text, &set) < 0)
        return yml_fail(node, problem,
                        "\"%.80s\" is not a list of CPUs from 0 to %d, such as 2-5,8", node->text,
                        CPUSET_SIZE - 1);
    cpuset_unite(cpus, &set);
    return 0;
}

static int read_cpus(const struct yml_node *section, void *to, struct problem *problem) {
    struct config *config = to;
    const struct yml_field fields[] = {
        {"exclude", YML_EACH, .parse = add_cpus, .to = &config->excluded_cpus},
        {"include_nohz_full", .flag = &config->include_nohz_full},
        {0},
    };
    return yml_read(section, fields, problem);
}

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

static int read_cgroups(const struct yml_node *section, struct cgroup_config *config,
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

static int read_root(const struct yml_node *root, struct config *config, struct problem *problem) {
    const struct yml_node *signals = NULL, *cgroups = NULL;
    const struct yml_field fields[] = {
        {"interval", .parse = parse_interval, .to = &config->interval_ns},
        {"listen", .parse = parse_listen, .to = &config->listen},
        {"signals", .node = &signals}, /* read later, since it may name custom signals */
        {"custom_signals", YML_EACH, .read = add_custom_signal, .to = config},
        {"max_counters", .parse = parse_max_counters, .to = &config->max_counters},
        {"cpus", .read = read_cpus, .to = config},
        {"cgroups", .node = &cgroups},
        {0},
    };
    int r = yml_read(root, fields, problem);
    if (r == 0)
        r = read_signals(signals, config, problem);
    return r < 0 ? r : read_cgroups(cgroups, &config->cgroups, problem);
}

/* Takes over `tree`, which is NULL for the defaults. */
static int config_from_tree(struct yml_node *tree, struct config **ret, struct problem *problem) {
    _cleanup_(config_freep) struct config *config = calloc(1, sizeof(*config));
    int r = -ENOMEM;
    if (config) {
        config->tree = tree;
        config->path = tree ? tree->file : NULL;
        config->interval_ns = NS_PER_S;
        config->listen = CONFIG_DEFAULT_LISTEN;
        r = read_root(tree, config, problem);
    } else {
        yml_free(tree);
    }
    if (r < 0)
        return r == -ENOMEM ? problem_set(problem, r, "out of memory for the configuration") : r;
    *ret = TAKE_PTR(config);
    return 0;
}

int config_load(const char *path, struct config **ret, struct problem *problem) {
    struct yml_node *tree = NULL;
    int r = path ? yml_load(path, &tree, problem) : 0;
    return r < 0 ? r : config_from_tree(tree, ret, problem);
}

int config_parse(const char *name, const char *text, size_t size, struct config **ret,
                 struct problem *problem) {
    struct yml_node *tree = NULL;
    int r = yml_parse(name, text, size, &tree, problem);
    return r < 0 ? r : config_from_tree(tree, ret, problem);
}
