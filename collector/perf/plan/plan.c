#include "collector/perf/plan/plan.h"

#include <errno.h>
#include <stdio.h>

#include "collector/perf/plan/draft.h"

static void draft_done(struct draft *draft) {
    for (size_t core = 0; draft->cores && core < draft->host->n_core_types; core++)
        for (size_t i = 0; draft->plan && i < draft->plan->n_signals; i++)
            resolution_done(&draft->cores[core].signals[i]);
    free(draft->cores);
}

/* Lists a built-in signal or, if `custom` is given, that one, and resolves it on every core. */
static int add_signal(struct draft *draft, int id, const struct custom_signal *custom) {
    size_t index = draft->plan->n_signals++;
    struct plan_signal *signal = &draft->plan->signals[index];
    snprintf(signal->name, sizeof(signal->name), "%s%s", custom ? "custom_" : "",
             custom ? custom->name : signal_definitions[id].name);
    signal->help = strdup(custom ? custom->help ?: custom->event : signal_definitions[id].help);
    if (!signal->help)
        return -ENOMEM;
    signal->id = id;
    for (size_t i = 0; i < draft->host->n_core_types; i++) {
        struct draft_core *core = &draft->cores[i];
        int r = custom
                    ? resolve_custom(&core->resolver, custom->event, &core->signals[index])
                    : resolve_builtin(&core->resolver, (enum signal_id)id, &core->signals[index]);
        if (r < 0)
            return r;
    }
    signal->scope = draft->cores[0].signals[index].scope;
    return 0;
}

static int wants_core_counters(const struct draft *draft, const bool wanted[SIGNAL_COUNT]) {
    for (int id = 0; id < SIGNAL_COUNT; id++)
        if (wanted[id] && signal_definitions[id].scope == SCOPE_CPU && !signal_is_software(id))
            return 1;
    for (size_t i = 0; i < draft->config->n_custom; i++) {
        _cleanup_(resolution_done) struct resolution res = {0};
        int r = resolve_custom(&draft->cores[0].resolver, draft->config->custom[i].event, &res);
        if (r < 0 || res.place == PLACE_CORE)
            return r < 0 ? r : 1;
    }
    return 0;
}

static int list_signals(struct draft *draft) {
    const struct config *config = draft->config;
    bool wanted[SIGNAL_COUNT];
    memcpy(wanted, config->signals, sizeof(wanted));
    int r =
        config->minimal ? draft_choose_minimal(draft, wanted) : wants_core_counters(draft, wanted);
    if (r > 0)
        wanted[SIGNAL_CYCLES] = wanted[SIGNAL_INSTRUCTIONS] = true;
    for (int id = 0; r >= 0 && id < SIGNAL_COUNT; id++)
        if (wanted[id])
            r = add_signal(draft, id, NULL);
    for (size_t i = 0; r >= 0 && i < config->n_custom; i++)
        r = add_signal(draft, -1, &config->custom[i]);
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

static void apply_limits(struct draft *draft, size_t core_type) {
    struct draft_core *core = &draft->cores[core_type];
    for (size_t i = 0; i < draft->plan->n_signals; i++) {
        struct resolution *res = &core->signals[i];
        int error = abs(draft->limits->refused[core_type][i]);
        if (res->formula.status != STATUS_COUNTING)
            continue;
        if (draft->limits->paused && res->place != PLACE_PER_CPU)
            resolution_reject(res, STATUS_PAUSED,
                              "the counters were released with SIGUSR1; SIGUSR2 takes them back");
        else if (error)
            reject_refused(&core->resolver, draft->plan->signals[i].id, error, res);
    }
}

static int make_core_set(struct draft *draft, size_t core_type) {
    struct plan *plan = draft->plan;
    const struct resolver *resolver = &draft->cores[core_type].resolver;
    struct group_set *set = &plan->core_types[plan->n_core_types++];
    snprintf(set->pmu, sizeof(set->pmu), "%s",
             resolver->type->pmu ? resolver->type->pmu->name : "");
    snprintf(set->microarch, sizeof(set->microarch), "%s", resolver->microarch);
    set->guests = draft->limits->guests;
    set->has_generic_driver = resolver->has_generic_driver;
    CPUSET_FOREACH (cpu, &resolver->type->cpus)
        if (!host_excludes(draft->host, draft->config, cpu))
            cpuset_add(&set->cpus, cpu);
    int r = group_set_init(set, plan->n_signals, plan->n_signals);
    if (r < 0)
        return r;

    draft_group_core(draft, core_type);
    for (size_t i = 0; i < plan->n_signals; i++) {
        /* What belongs to a socket fares the same whichever kind of core is asked. */
        size_t owner = plan->signals[i].scope == SCOPE_CPU ? core_type : 0;
        if (set->formulas[i].group < 0)
            set->formulas[i] = draft->cores[owner].signals[i].formula;
    }
    return 0;
}

static int complete_draft(struct draft *draft, struct kernel *kernel,
                          const struct catalog *catalog) {
    size_t n_cores = draft->host->n_core_types;
    draft->cores = calloc(n_cores, sizeof(*draft->cores));
    draft->plan->core_types = calloc(n_cores, sizeof(*draft->plan->core_types));
    int r = draft->cores && draft->plan->core_types ? 0 : -ENOMEM;
    for (size_t i = 0; r >= 0 && i < n_cores; i++)
        r = resolver_init(&draft->cores[i].resolver, kernel, draft->host, catalog, i);
    if (r >= 0)
        r = list_signals(draft);
    for (size_t i = 0; r >= 0 && i < n_cores; i++)
        apply_limits(draft, i);
    if (r >= 0)
        r = draft_add_uncore(draft);
    for (size_t i = 0; r >= 0 && i < n_cores; i++)
        r = make_core_set(draft, i);
    return r;
}

int plan_build(struct kernel *kernel, const struct host *host, const struct catalog *catalog,
               const struct config *config, const struct plan_limits *limits, struct plan **ret,
               struct problem *problem) {
    static const struct plan_limits no_limits;
    _cleanup_(ratios_freep) struct ratios *ratios = NULL;
    int r = ratios_load(&ratios, problem);
    if (r < 0)
        return r;
    _cleanup_(plan_freep) struct plan *plan = calloc(1, sizeof(*plan));
    struct draft draft = {host, config, limits ?: &no_limits, plan, ratios};
    r = plan ? complete_draft(&draft, kernel, catalog) : -ENOMEM;
    draft_done(&draft);
    if (r < 0)
        return problem_set(problem, r, "cannot plan the counters: %s", strerror(-r));
    *ret = TAKE_PTR(plan);
    return 0;
}

size_t plan_find_signal(const struct plan *plan, enum signal_id id) {
    for (size_t i = 0; i < plan->n_signals; i++)
        if (plan->signals[i].id == (int)id)
            return i;
    return PLAN_NO_SIGNAL;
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
