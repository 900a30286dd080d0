#include "cmd/verify/counting.h"

#define MAX_CGROUPS 100 /* room for every one that verify makes */

struct counting {
    struct collector *collector;
    struct metrics *table;
    const struct config *base;
    /* The collector uses one of these while it is offered the other. */
    struct config configs[2];
    unsigned next;
    char cgroup[64]; /* what `cgroups.include` points to */
};

/* No signal yet, no limit on counters, and no cgroups. */
static struct config *next_bare_config(struct counting *c) {
    struct config *config = &c->configs[c->next];

    *config = *c->base;
    config->minimal = false;
    config->n_custom = 0;
    config->max_counters = MAX_COUNTERS_ALL;
    config->cgroups.mode = CGROUP_MODE_OFF;
    config->cgroups.overhead_budget = 0;
    memset(config->signals, 0, sizeof(config->signals));
    return config;
}

/* With one CPU, a sample costs next to nothing. */
static void exclude_all_but(struct config *config, int cpu) {
    memset(&config->excluded_cpus, 0xff, sizeof(config->excluded_cpus));
    cpuset_remove(&config->excluded_cpus, cpu);
}

static int update_table(struct counting *c, struct problem *problem) {
    if (!c->table || collector_emit(c->collector, c->table) < 0)
        return problem_set(problem, -ENOMEM, "out of memory");
    return 0;
}

static int use_next_config(struct counting *c, struct problem *problem) {
    int r = collector_reconfigure(c->collector, &c->configs[c->next], problem);

    if (r < 0)
        return r;
    c->next = !c->next;
    return update_table(c, problem);
}

int counting_new(struct kernel *kernel, const struct config *config, struct counting **ret,
                 struct problem *problem) {
    _cleanup_(counting_freep) struct counting *c = calloc(1, sizeof(*c));

    if (!c)
        return problem_set(problem, -ENOMEM, "out of memory");
    c->base = config;
    c->table = metrics_new();
    struct config *first = next_bare_config(c);
    memset(first->signals, true, sizeof(first->signals));
    c->next = !c->next;
    int r = collector_new(kernel, first, &c->collector, problem);
    if (r >= 0)
        r = update_table(c, problem);
    if (r >= 0)
        *ret = TAKE_PTR(c);
    return r;
}

void counting_free(struct counting *c) {
    if (!c)
        return;
    collector_free(c->collector);
    metrics_free(c->table);
    free(c);
}

int counting_select_signal(struct counting *c, int signal, int cpu, struct problem *problem) {
    struct config *config = next_bare_config(c);

    config->signals[signal] = true;
    if (signal_definitions[signal].scope == SCOPE_CPU)
        exclude_all_but(config, cpu);
    return use_next_config(c, problem);
}

int counting_select_plan(struct counting *c, int cpu, const char *cgroup, struct problem *problem) {
    struct config *config = &c->configs[c->next];

    snprintf(c->cgroup, sizeof(c->cgroup), "%s", cgroup);
    *config = *c->base;
    exclude_all_but(config, cpu);
    /* The cgroup is to have a series at once, whatever the host's own selection. */
    config->cgroups.mode = CGROUP_MODE_BPF;
    config->cgroups.include[0] = c->cgroup;
    config->cgroups.n_include = 1;
    config->cgroups.n_exclude = 0;
    config->cgroups.max_depth = 1;
    config->cgroups.max_count = MAX_CGROUPS;
    config->cgroups.min_age_ns = 0;
    config->cgroups.linger_ns = 0;
    return use_next_config(c, problem);
}

int counting_sample(struct counting *c, struct problem *problem) {
    collector_sample(c->collector);
    return update_table(c, problem);
}

const struct metrics *counting_table(const struct counting *c) {
    return c->table;
}

struct collector *counting_collector(const struct counting *c) {
    return c->collector;
}
