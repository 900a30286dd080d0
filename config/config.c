#include "config/config.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "config/duration.h"
#include "config/listen_address.h"
#include "config/yaml.h"

enum {
    MAX_COUNTERS_LIMIT = 64
};

void config_free(struct config *config) {
    if (!config)
        return;
    for (size_t i = 0; i < config->n_custom; i++)
        custom_signal_done(&config->custom[i]);
    cgroup_config_done(&config->cgroups);
    free(config->listen);
    free(config->path);
    free(config);
}

static int parse_interval(const struct yml_node *node, void *ns, struct problem *problem) {
    return duration_read(node, "100ms", "1h", ns, problem);
}

static int parse_listen(const struct yml_node *node, void *listen, struct problem *problem) {
    struct problem cause;
    if (listen_address_parse(node->text, &(struct listen_address){0}, &cause) < 0)
        return yml_fail(node, problem, "%s", cause.text);
    return yml_strdup(node, listen, problem);
}

static int read_custom_signals(const struct yml_node *list, void *to, struct problem *problem) {
    struct config *config = to;
    int r = 0;
    for (size_t i = 0; r == 0 && i < yml_count(list); i++)
        if (yml_item(list, i))
            r = custom_signal_read(yml_item(list, i), config->custom, &config->n_custom, problem);
    return r;
}

static bool is_custom_signal(const struct config *config, const char *name) {
    const char *bare = strncmp(name, "custom_", 7) == 0 ? name + 7 : name;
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

static int read_cpu_list(const struct yml_node *list, void *cpus, struct problem *problem) {
    for (size_t i = 0; i < yml_count(list); i++) {
        const char *text = "";
        struct cpuset set;
        int r = yml_string(yml_item(list, i), &text, problem);
        if (r < 0)
            return r;
        if (cpuset_parse(text, &set) < 0)
            return yml_fail(yml_item(list, i), problem,
                            "\"%.80s\" is not a list of CPUs from 0 to %d, such as 2-5,8", text,
                            CPUSET_SIZE - 1);
        cpuset_unite(cpus, &set);
    }
    return 0;
}

static int read_cpus(const struct yml_node *section, void *to, struct problem *problem) {
    struct config *config = to;
    const struct yml_field fields[] = {
        {"exclude", .read = read_cpu_list, .to = &config->excluded_cpus},
        {"include_nohz_full", .flag = &config->include_nohz_full},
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
        {"custom_signals", .read = read_custom_signals, .to = config},
        {"max_counters", .parse = parse_max_counters, .to = &config->max_counters},
        {"cpus", .read = read_cpus, .to = config},
        {"cgroups", .node = &cgroups},
        {0},
    };
    int r = yml_read(root, fields, problem);
    if (r == 0)
        r = read_signals(signals, config, problem);
    return r < 0 ? r : cgroup_config_read(cgroups, &config->cgroups, problem);
}

static int config_from_tree(const struct yml_node *root, struct config **ret,
                            struct problem *problem) {
    _cleanup_(config_freep) struct config *config = calloc(1, sizeof(*config));
    int r = -ENOMEM;
    if (config && (config->listen = strdup(CONFIG_DEFAULT_LISTEN)) &&
        (!root || (config->path = strdup(root->file)))) {
        config->interval_ns = NS_PER_S;
        r = read_root(root, config, problem);
    }
    if (r < 0)
        return r == -ENOMEM ? problem_set(problem, r, "out of memory for the configuration") : r;
    *ret = TAKE_PTR(config);
    return 0;
}

int config_load(const char *path, struct config **ret, struct problem *problem) {
    _cleanup_(yml_freep) struct yml_node *root = NULL;
    int r = path ? yml_load(path, &root, problem) : 0;
    return r < 0 ? r : config_from_tree(root, ret, problem);
}

int config_parse(const char *name, const char *text, size_t size, struct config **ret,
                 struct problem *problem) {
    _cleanup_(yml_freep) struct yml_node *root = NULL;
    int r = yml_parse(name, text, size, &root, problem);
    return r < 0 ? r : config_from_tree(root, ret, problem);
}
