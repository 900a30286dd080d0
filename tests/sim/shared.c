/* Events that count the work of many CPUs: uncore PMUs and family 10h's northbridge. */
#include "tests/sim/internal.h"

bool shared_is_absent(const struct sim *sim, const struct shared_pmu *pmu, int socket) {
    return sim->machine.uneven_uncore && socket == (int)sim->machine.sockets - 1 &&
           pmu->instance > 0 && pmu->instance == pmu->model->instances - 1;
}

/* An uncore PMU with more events than counters shares its time evenly. */
static double share_of_pmu(const struct sim *sim, const struct group *group) {
    enum domain domain = group->pmu->model->domain;
    unsigned wanted = 0;
    for (const struct group *g = sim->shared_groups; g; g = g->next)
        if (g->pmu == group->pmu && g->enabled && !g->dead &&
            topology_domain(g->cpu, domain) == topology_domain(group->cpu, domain))
            wanted += g->n_events;
    return MIN(1, (double)group->pmu->model->counters / wanted);
}

static double shared_truth(struct sim *sim, const struct event *event) {
    const struct meaning *m = &event->meaning;
    int id = topology_domain(event->group->cpu, m->domain);
    double sum = 0;
    for (const struct term *t = m->terms; t < m->terms + MEANING_MAX_TERMS && t->weight; t++)
        sum += t->weight * truth_of_domain(sim, m->domain, id, t->signal);
    return sum;
}

void shared_update(struct sim *sim, struct group *group) {
    uint64_t elapsed_ns =
        (uint64_t)((double)(sim->now - group->shared_at_ns) / (1 + sim->faults.clock_slew));
    if (group->pmu && group->enabled && !group->dead) {
        group->enabled_ns += elapsed_ns;
        group->running_ns += (uint64_t)((double)elapsed_ns * share_of_pmu(sim, group));
    }
    double ran = (double)(group->running_ns - group->shared_running_ns);
    double share = elapsed_ns ? MIN(1, ran / (double)elapsed_ns) : 0;
    group->shared_at_ns = sim->now;
    group->shared_running_ns = group->running_ns;

    for (unsigned i = 0; i < group->n_events; i++) {
        struct event *event = group->events[i];
        if (event->meaning.domain == DOMAIN_CPU)
            continue;
        double truth = shared_truth(sim, event);
        if (!event->dormant && !hypervisor_filters(sim, event))
            event->count += (truth - event->last_shared) * share;
        event->last_shared = truth;
    }
}
