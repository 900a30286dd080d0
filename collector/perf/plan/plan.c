/* Making a plan: list the signals, resolve each to events on each core type, reject what the limits
 * forbid, and put the rest in the uncore's groups and in each core type's. */
#include "collector/perf/plan/plan.h"

#include <inttypes.h>

#include "collector/perf/plan/event_syntax.h"
#include "collector/perf/plan/group_set.h"
#include "collector/perf/plan/groups.h"
#include "collector/perf/plan/minimal.h"
#include "collector/perf/plan/resolve.h"
#include "collector/perf/plan/uncore_sets.h"

#define OTHER_DESCRIPTORS 48 /* for BPF, the event loop, and files while they are read */

struct planner {
    const struct host *host;
    const struct config *config;
    const struct plan_limits *limits;
    const struct ratios *ratios;
    struct plan *plan;
    /* These two have one for each of the host's core types. */
    struct resolver resolvers[PLAN_MAX_CORE_TYPES];
    struct resolution (*signals)[PLAN_MAX_SIGNALS];
};

static void planner_done(struct planner *p) {
    for (size_t type = 0; p->signals && type < p->host->n_core_types; type++)
        for (size_t i = 0; i < p->plan->n_signals; i++)
            resolution_done(&p->signals[type][i]);
    free(p->signals);
}

/* Lists a built-in signal or, if `id` is -1, a custom one, and resolves it on every core type. */
static int add_signal(struct planner *p, int id, const struct custom_signal *custom) {
    size_t index = p->plan->n_signals++;
    struct plan_signal *signal = &p->plan->signals[index];
    snprintf(signal->name, sizeof(signal->name), "%s%s", custom ? "custom_" : "",
             custom ? custom->name : signal_definitions[id].name);
    signal->help = strdup(custom ? custom->help : signal_definitions[id].help);
    signal->id = id;
    int r = signal->help ? 0 : -ENOMEM;
    for (size_t i = 0; r >= 0 && i < p->host->n_core_types; i++)
        r = resolve_signal(&p->resolvers[i], id, custom ? custom->event : NULL,
                           &p->signals[i][index]);
    signal->scope = p->signals[0][index].scope;
    return r;
}

/* 1 if any signal needs a core's PMU, and otherwise 0 or an error. */
static int wants_core_counters(const struct planner *p, const bool wanted[SIGNAL_COUNT]) {
    for (int id = 0; id < SIGNAL_COUNT; id++)
        if (wanted[id] && signal_definitions[id].scope == SCOPE_CPU && !signal_is_software(id))
            return 1;
    for (size_t i = 0; i < p->config->n_custom; i++) {
        _cleanup_(resolution_done) struct resolution res = {0};
        int r = resolve_signal(&p->resolvers[0], -1, p->config->custom[i].event, &res);
        if (r < 0 || res.counted_on == ON_CORE)
            return r < 0 ? r : 1;
    }
    return 0;
}

static int list_signals(struct planner *p) {
    const struct config *config = p->config;
    bool wanted[SIGNAL_COUNT];
    memcpy(wanted, config->signals, sizeof(wanted));
    int r = config->minimal ? minimal_choose(p->resolvers, config, p->limits, p->ratios, wanted)
                            : wants_core_counters(p, wanted);
    if (r > 0)
        wanted[SIGNAL_CYCLES] = wanted[SIGNAL_INSTRUCTIONS] = true;
    for (int id = 0; r >= 0 && id < SIGNAL_COUNT; id++)
        if (wanted[id])
            r = add_signal(p, id, NULL);
    for (size_t i = 0; r >= 0 && i < config->n_custom; i++)
        r = add_signal(p, -1, &config->custom[i]);
    return r;
}

static int reject_refused(const struct resolver *resolver, int id, int error,
                          struct resolution *res) {
    struct problem problem;
    switch (error) {
    case EACCES:
    case EPERM:
    case ENOSYS:
        host_explain_denial(resolver->kernel, -error, &problem);
        return resolution_reject(res, STATUS_DENIED, "%s", problem.text);
    case EMFILE:
    case ENFILE:
        return resolution_reject(res, STATUS_DENIED,
                                 "no file descriptor is left for it; raise the limit (LimitNOFILE= "
                                 "or ulimit -n), or configure fewer signals");
    case EBUSY:
        return resolution_reject(res, STATUS_STARVED,
                                 "another program has the PMU to itself; stop that profiler");
    default:
        /* Every working PMU counts cycles. */
        if (id == SIGNAL_CYCLES && (error == ENOENT || error == EOPNOTSUPP || error == ENODEV))
            return resolve_reject_no_pmu(resolver, res);
        return resolution_reject(res, STATUS_UNSUPPORTED, "the kernel refuses %s: %s",
                                 res->formula.event,
                                 error == ENOENT ? "No such event" : strerror(error));
    }
}

static void apply_limits(struct planner *p, size_t core_type) {
    for (size_t i = 0; i < p->plan->n_signals; i++) {
        struct resolution *res = &p->signals[core_type][i];
        int error = abs(p->limits->refused[core_type][i]);
        if (res->formula.status != STATUS_COUNTING)
            continue;
        if (p->limits->paused && res->counted_on != ON_EACH_CPU)
            resolution_reject(res, STATUS_PAUSED,
                              "the counters were released with SIGUSR1; SIGUSR2 takes them back");
        else if (error)
            reject_refused(&p->resolvers[core_type], p->plan->signals[i].id, error, res);
    }
}

static int make_core_set(struct planner *p, size_t core_type) {
    struct plan *plan = p->plan;
    const struct resolver *resolver = &p->resolvers[core_type];
    struct group_set *set = &plan->core_types[plan->n_core_types++];
    snprintf(set->pmu, sizeof(set->pmu), "%s",
             resolver->type->pmu ? resolver->type->pmu->name : "");
    snprintf(set->microarch, sizeof(set->microarch), "%s", resolver->microarch);
    set->guests = p->limits->guests;
    set->has_generic_driver = resolver->has_generic_driver;
    CPUSET_FOREACH (cpu, &resolver->type->cpus)
        if (!host_excludes(p->host, p->config, cpu))
            cpuset_add(&set->cpus, cpu);
    int r = group_set_init(set, plan->n_signals, plan->n_signals);
    if (r < 0)
        return r;

    struct core_counters counters;
    core_counters_init(&counters, resolver, &p->limits->sizes[core_type], p->config->max_counters);
    groups_make(plan, core_type, p->signals[core_type], &counters,
                &p->limits->core_types[core_type], p->ratios);
    for (size_t i = 0; i < plan->n_signals; i++) {
        /* An uncore signal has the same formula on every core type. */
        size_t owner = plan->signals[i].scope == SCOPE_CPU ? core_type : 0;
        if (set->formulas[i].group < 0)
            set->formulas[i] = p->signals[owner][i].formula;
    }
    return 0;
}

static int make_resolver(struct planner *p, struct kernel *kernel, struct catalog *catalog,
                         size_t core_type) {
    struct resolver *resolver = &p->resolvers[core_type];
    int r = catalog_read_cpu(catalog, p->host->core_types[core_type].id, NULL);
    if (r >= 0)
        r = resolver_init(resolver, kernel, p->host, catalog, core_type);
    resolver->tables = p->config->event_tables;
    if (r >= 0 && resolver->known && resolver->is_named_model)
        r = catalog_read_successors(catalog, resolver->known, NULL);
    return r;
}

static int make_plan(struct planner *p, struct kernel *kernel, struct catalog *catalog) {
    size_t n_types = p->host->n_core_types;
    p->signals = calloc(n_types, sizeof(*p->signals));
    p->plan->core_types = calloc(n_types, sizeof(*p->plan->core_types));
    int r = p->signals && p->plan->core_types ? 0 : -ENOMEM;
    for (size_t i = 0; r >= 0 && i < n_types; i++)
        r = make_resolver(p, kernel, catalog, i);
    if (r >= 0)
        r = list_signals(p);
    for (size_t i = 0; r >= 0 && i < n_types; i++)
        apply_limits(p, i);
    if (r >= 0)
        r = uncore_sets_make(p->plan, &p->resolvers[0], p->config, p->signals[0]);
    for (size_t i = 0; r >= 0 && i < n_types; i++)
        r = make_core_set(p, i);
    return r;
}

int plan_build(struct kernel *kernel, const struct host *host, struct catalog *catalog,
               const struct config *config, const struct plan_limits *limits, struct plan **ret,
               struct problem *problem) {
    static const struct plan_limits no_limits;
    _cleanup_(plan_freep) struct plan *plan = calloc(1, sizeof(*plan));
    struct planner planner = {host, config, limits ?: &no_limits, catalog_ratios(catalog), plan};
    int r = plan ? make_plan(&planner, kernel, catalog) : -ENOMEM;
    planner_done(&planner);
    if (r < 0)
        return problem_set(problem, r, "cannot plan the counters: %s", strerror(-r));
    *ret = TAKE_PTR(plan);
    return 0;
}

void plan_free(struct plan *plan) {
    if (!plan)
        return;
    for (size_t i = 0; i < plan->n_signals; i++)
        free(plan->signals[i].help);
    for (size_t i = 0; i < plan->n_core_types; i++)
        group_set_done(&plan->core_types[i]);
    for (size_t i = 0; i < plan->n_uncore; i++)
        group_set_done(&plan->uncore[i]);
    free(plan->core_types);
    free(plan->uncore);
    free(plan);
}

/* Each event is opened once on each CPU of its group set. */
static uint64_t count_open_events(const struct group_set *sets, size_t n_sets) {
    uint64_t n = 0;
    for (const struct group_set *set = sets; set < sets + n_sets; set++)
        for (size_t g = 0; g < set->n_groups; g++)
            n += set->groups[g].n_events * cpuset_count(&set->cpus);
    return n;
}

int plan_reserve_descriptors(struct kernel *kernel, const struct plan *plan, uint64_t *unused,
                             struct problem *problem) {
    uint64_t needed = OTHER_DESCRIPTORS + count_open_events(plan->core_types, plan->n_core_types) +
                      count_open_events(plan->uncore, plan->n_uncore);
    uint64_t allowed;
    int r = kernel->ops->raise_descriptor_limit(kernel, &allowed);
    if (r < 0)
        return problem_set(problem, r, "cannot raise the descriptor limit: %s", strerror(-r));
    if (needed > allowed)
        return problem_set(problem, -EMFILE,
                           "too few file descriptors: %" PRIu64 " are needed and %" PRIu64
                           " allowed; raise the hard limit (LimitNOFILE=, ulimit -Hn), or count "
                           "fewer signals or CPUs",
                           needed, allowed);
    *unused = allowed - needed;
    return 0;
}

static int check_event(const char *event, struct catalog **catalog, struct problem *problem) {
    struct event_spec spec;
    int r = event_spec_parse(event, &spec, problem);
    if (r < 0 || spec.form != EVENT_PRESET)
        return r;
    if (!*catalog && (r = catalog_open(catalog, problem)) < 0)
        return r;
    if (!catalog_find_preset(*catalog, NULL, spec.text))
        return problem_set(problem, -EINVAL, "%s is not a PAPI preset", spec.text);
    return 0;
}

int plan_check_config(const struct config *config, struct problem *problem) {
    _cleanup_(catalog_freep) struct catalog *catalog = NULL;
    for (size_t i = 0; i < config->n_custom; i++) {
        struct problem cause;
        int r = check_event(config->custom[i].event, &catalog, &cause);
        if (r < 0)
            return problem_set(problem, r, "%s:%u: custom_signals.event: %s",
                               config->path ?: "configuration", config->custom[i].line, cause.text);
    }
    return 0;
}
