#include "collector/perf/plan/uncore_sets.h"

#include "collector/perf/plan/group_set.h"

#define NORTHBRIDGE_GROUP_EVENTS 2 /* so that a group also runs beside cycles and instructions */

struct uncore_planner {
    struct plan *plan;
    const struct host *host;
    const struct catalog_core *known;
    const struct config *config;
    const struct resolution *signals;
};

/* Family 10h has a northbridge for each die, which is a NUMA node unless memory is interleaved. */
static bool same_node(const struct host *host, int a, int b) {
    const struct host_cpu *x = &host->cpus[a], *y = &host->cpus[b];
    return x->socket == y->socket && x->die == y->die && x->numa_node == y->numa_node;
}

/* Events of an uncore are opened and read on one CPU, its reader. For northbridges that is one CPU
 * of each node: the first that is not excluded, if there is one. */
static void find_node_readers(const struct uncore_planner *u, struct cpuset *readers) {
    const struct host *host = u->host;
    for (int excluded = 0; excluded <= 1; excluded++)
        CPUSET_FOREACH (cpu, &host->online) {
            bool needed = host_excludes(u->host, u->config, cpu) == excluded;
            CPUSET_FOREACH (reader, readers)
                needed &= !same_node(host, cpu, reader);
            if (needed)
                cpuset_add(readers, cpu);
        }
}

/* The id of the L3 cache of `reader`'s node. On family 10h the kernel may give each core a
 * different id for the same cache; the number of the die or NUMA node is then used instead. */
static int node_cache(const struct host *host, int reader) {
    const struct host_cpu *location = &host->cpus[reader];
    bool agreed = location->l3_cache >= 0;
    CPUSET_FOREACH (cpu, &host->online)
        agreed &= !same_node(host, cpu, reader) || host->cpus[cpu].l3_cache == location->l3_cache;
    return agreed ? location->l3_cache : MAX(location->die, location->numa_node);
}

/* The kernel sends an uncore PMU's events to the CPU in its cpumask whichever CPU is asked for, so
 * an excluded reader cannot be worked around, and a sum without it would be a wrong number. */
static void check_readers(const struct uncore_planner *u, const struct cpuset *readers,
                          struct resolution *res) {
    CPUSET_FOREACH (cpu, readers) {
        if (!cpuset_has(&u->host->online, cpu))
            continue;
        if (host_excludes(u->host, u->config, cpu))
            resolution_reject(res, STATUS_UNSUPPORTED,
                              "%s would be read through CPU %d, which is %s, or do without this "
                              "signal",
                              res->counted_on == ON_UNCORE ? res->pmu : "a northbridge", cpu,
                              cpuset_has(&u->config->excluded_cpus, cpu)
                                  ? "in cpus.exclude; stop excluding that CPU"
                                  : "nohz_full; set cpus.include_nohz_full: true");
        else if (res->scope == SCOPE_CACHE && res->counted_on == ON_UNCORE &&
                 u->host->cpus[cpu].l3_cache < 0)
            resolution_reject(res, STATUS_UNSUPPORTED,
                              "sysfs does not say which level 3 cache CPU %d belongs to", cpu);
    }
}

static void check_northbridge(const struct uncore_planner *u, const struct cpuset *readers,
                              struct resolution *res) {
    int max_counters = u->config->max_counters;
    check_readers(u, readers, res);
    if (u->known && max_counters > 0 && (unsigned)max_counters < u->known->general_counters_smt)
        resolution_reject(res, STATUS_UNSUPPORTED,
                          "northbridge events take further counters of one CPU on each node, "
                          "beyond max_counters: %d; set it to auto or all",
                          max_counters);
    else
        snprintf(res->formula.caveat, sizeof(res->formula.caveat),
                 "it shares the counters of one CPU on each node, where the kernel multiplexes");
}

static const struct resolved_term *terms_on(const struct resolution *res,
                                            const struct host_pmu *pmu, size_t channel) {
    if (pmu->kind == PMU_CORE)
        return is_planned_on(res, ON_NORTHBRIDGE) && channel == 0 ? res->terms : NULL;
    for (size_t i = 0; is_planned_on(res, ON_UNCORE) && i < res->n_instances; i++)
        if (res->instances[i].pmu == pmu && res->instances[i].channel == channel)
            return res->instances[i].terms;
    return NULL;
}

/* Built-in signals share a group while the counters last. A custom one may be on only some
 * instances, and has a group of its own so that the group has the same name on all. */
static size_t choose_group(const struct uncore_planner *u, const struct group_set *set,
                           size_t signal, const struct resolved_term *terms) {
    const struct resolution *res = &u->signals[signal];
    unsigned counters = res->counted_on == ON_UNCORE ? res->pmu_counters : NORTHBRIDGE_GROUP_EVENTS;
    size_t n = set->n_groups;
    if (n == 0 || u->plan->signals[signal].id < 0)
        return n;
    const struct plan_group *last = &set->groups[n - 1];
    bool joins = last->n_events + group_count_missing(last, terms, res->n_terms) <= counters;
    return n - joins;
}

static int add_set(const struct uncore_planner *u, const struct host_pmu *pmu, size_t channel,
                   enum signal_scope scope, int cpu) {
    struct plan *plan = u->plan;
    const struct resolution *signals = u->signals;
    size_t n_here = 0;
    for (size_t i = 0; i < plan->n_signals; i++)
        n_here += signals[i].scope == scope && terms_on(&signals[i], pmu, channel);
    if (n_here == 0 || !cpuset_has(&u->host->online, cpu))
        return 0;

    struct group_set *uncore = reallocarray(plan->uncore, plan->n_uncore + 1, sizeof(*uncore));
    if (!uncore)
        return -ENOMEM;
    plan->uncore = uncore;
    struct group_set *set = &uncore[plan->n_uncore++];
    const struct host_cpu *location = &u->host->cpus[cpu];
    *set = (struct group_set){.scope = scope, .socket = location->socket};
    if (scope == SCOPE_CACHE)
        set->cache = pmu->kind == PMU_CORE ? node_cache(u->host, cpu) : location->l3_cache;
    snprintf(set->pmu, sizeof(set->pmu), "%s", pmu->name);
    cpuset_add(&set->cpus, cpu);
    int r = group_set_init(set, plan->n_signals, n_here);

    /* Too few signals have these scopes to fill a group set. */
    for (size_t i = 0; r >= 0 && i < plan->n_signals; i++) {
        const struct resolved_term *terms = terms_on(&signals[i], pmu, channel);
        if (terms && signals[i].scope == scope)
            group_set_add_signal(set, choose_group(u, set, i, terms), i, &signals[i], terms);
    }
    return r;
}

static bool counts_channel(const struct uncore_planner *u, const struct host_pmu *pmu,
                           size_t channel) {
    for (size_t i = 0; i < u->plan->n_signals; i++)
        if (terms_on(&u->signals[i], pmu, channel))
            return true;
    return false;
}

/* Each channel is a group set of its own, which is scaled by its own running time. So the kernel
 * may multiplex the channels where they outnumber the counters. */
static int add_sets(const struct uncore_planner *u, const struct host_pmu *pmu,
                    const struct cpuset *readers) {
    for (size_t channel = 0; counts_channel(u, pmu, channel); channel++)
        for (enum signal_scope scope = SCOPE_SOCKET; scope < SCOPE_COUNT; scope++)
            CPUSET_FOREACH (cpu, readers) {
                int r = add_set(u, pmu, channel, scope, cpu);
                if (r < 0)
                    return r;
            }
    return 0;
}

int uncore_sets_make(struct plan *plan, const struct resolver *resolver,
                     const struct config *config, struct resolution *signals) {
    const struct host *host = resolver->host;
    const struct uncore_planner *u =
        &(struct uncore_planner){plan, host, resolver->known, config, signals};
    struct cpuset node_readers = {0};
    find_node_readers(u, &node_readers);
    for (size_t i = 0; i < plan->n_signals; i++) {
        struct resolution *res = &signals[i];
        if (is_planned_on(res, ON_NORTHBRIDGE))
            check_northbridge(u, &node_readers, res);
        for (size_t j = 0; is_planned_on(res, ON_UNCORE) && j < res->n_instances; j++)
            check_readers(u, &res->instances[j].pmu->cpus, res);
    }
    for (const struct host_pmu *pmu = host->pmus; pmu < host->pmus + host->n_pmus; pmu++) {
        if (pmu->kind != PMU_SHARED && pmu != resolver->type->pmu)
            continue;
        int r = add_sets(u, pmu, pmu->kind == PMU_SHARED ? &pmu->cpus : &node_readers);
        if (r < 0)
            return r;
    }
    return 0;
}
