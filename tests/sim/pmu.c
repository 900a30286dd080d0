/* Which groups get the counters, as the kernel would decide, and what they then count. */
#include "tests/sim/internal.h"

#define TICK_NS (4 * NS_PER_MS)
#define MAX_PLACED 64
#define MAX_CANDIDATES 256
#define OFFCORE_REGISTERS 2

/* The hardware events that are on the PMU together. */
struct placement {
    const struct event *events[MAX_PLACED];
    unsigned n;
};

static void place(struct placement *p, const struct group *group) {
    for (unsigned i = 0; i < group->n_events && p->n < MAX_PLACED; i++)
        if (group->events[i]->is_hardware)
            p->events[p->n++] = group->events[i];
}

/* Finds `event` a counter, moving others if need be. Fixed counters are tried first. */
static bool augment(const struct placement *p, unsigned event, uint32_t *untried, int *holder) {
    for (uint32_t left; (left = p->events[event]->meaning.counters & *untried);) {
        int counter = 31 - __builtin_clz(left);
        *untried &= ~(1U << counter);
        if (holder[counter] < 0 || augment(p, (unsigned)holder[counter], untried, holder)) {
            holder[counter] = (int)event;
            return true;
        }
    }
    return false;
}

static unsigned count_matched(const struct placement *p, uint32_t usable) {
    int holder[32];
    memset(holder, -1, sizeof(holder));
    unsigned matched = 0;
    for (unsigned i = 0; i < p->n; i++)
        matched += augment(p, i, &(uint32_t){usable}, holder);
    return matched;
}

static unsigned general_needed(const struct placement *p, uint32_t usable) {
    return p->n - count_matched(p, usable & ~GENERAL_COUNTERS);
}

static unsigned count_offcore_values(const struct placement *p) {
    unsigned distinct = 0;
    for (unsigned i = 0; i < p->n; i++) {
        bool is_new = p->events[i]->config1 != 0;
        for (unsigned j = 0; j < i; j++)
            is_new = is_new && p->events[j]->config1 != p->events[i]->config1;
        distinct += is_new;
    }
    return distinct;
}

static bool fits(const struct placement *p, const struct model *model, uint32_t usable) {
    return count_matched(p, usable) == p->n &&
           (model->vendor != INTEL || count_offcore_values(p) <= OFFCORE_REGISTERS);
}

static bool hits_smt_erratum(const struct sim *sim, const struct placement *p, uint32_t usable) {
    if (!(sim->model->bit & SMT_ERRATUM) || !sim->machine.smt)
        return false;
    for (unsigned i = 0; i < p->n; i++)
        if ((p->events[i]->config & 0xfc) == 0xd0)
            return general_needed(p, usable) > sim->model->counters_smt / 2;
    return false;
}

uint32_t pmu_counters(const struct sim *sim, const struct cpu *cpu, bool only_free) {
    const struct model *m = cpu->model;
    unsigned general = sim->machine.smt ? m->counters_smt : m->counters_no_smt;
    uint32_t fixed = FIXED_COUNTER(m->fixed_counters) - FIXED_COUNTER(0);
    if (only_free) {
        unsigned held = sim->faults.hidden_counters + (sim->machine.watchdog && !fixed);
        general -= MIN(general, held);
        if (sim->machine.watchdog)
            fixed &= ~FIXED_COUNTER(m->vendor == INTEL ? 1 : 0);
    }
    return fixed | ((1U << general) - 1);
}

bool pmu_fits_alone(const struct sim *sim, const struct group *group) {
    if (group->pmu)
        return group->n_events <= group->pmu->model->counters;
    struct placement p = {0};
    place(&p, group);
    return fits(&p, group->cpu->model, pmu_counters(sim, group->cpu, false));
}

/* The groups that want to count, in the order in which the kernel offers them the PMU. */
struct candidates {
    struct group *groups[MAX_CANDIDATES];
    unsigned n;
};

static void enlist(struct candidates *c, struct group *list, const struct cpu *cpu) {
    for (struct group *g = list; g; g = g->next) {
        if (g->cpu != cpu || !g->enabled || g->dead || g->failed)
            continue;
        if (c->n == MAX_CANDIDATES)
            sim_abort("too many enabled groups on CPU %d", cpu->number);
        unsigned at = c->n++;
        for (; at > 0; at--) {
            const struct group *before = c->groups[at - 1];
            if (before->kind < g->kind || (before->kind == g->kind && before->order < g->order))
                break;
            c->groups[at] = c->groups[at - 1];
        }
        c->groups[at] = g;
    }
}

static void find_candidates(struct candidates *c, struct cpu *cpu, const struct cgroup *cgroup) {
    c->n = 0;
    enlist(c, cpu->groups, cpu);
    for (; cgroup && cpu->cgroup_groups; cgroup = cgroup->parent)
        enlist(c, cgroup->groups, cpu);
}

/* Once a flexible hardware group fails, the kernel tries no more of its kind. */
static void schedule(struct sim *sim, struct cpu *cpu, const struct candidates *c) {
    uint32_t usable = pmu_counters(sim, cpu, true);
    struct placement all = {0}, ours = {0};
    bool blocked[SIM_PER_TASK + 1] = {0};
    for (unsigned i = 0; i < c->n; i++) {
        struct group *g = c->groups[i];
        unsigned before = all.n;
        place(&all, g);
        g->scheduled = all.n == before || (!blocked[g->kind] && fits(&all, cpu->model, usable) &&
                                           !hits_smt_erratum(sim, &all, usable));
        if (g->scheduled && !g->foreign)
            place(&ours, g);
        if (g->scheduled)
            continue;
        all.n = before;
        *(g->kind == SIM_PINNED ? &g->failed : &blocked[g->kind]) = true;
    }
    cpu->overcommitted = blocked[SIM_CPU_WIDE] || blocked[SIM_PER_TASK];
    cpu->stats.peak_general = MAX(cpu->stats.peak_general, general_needed(&ours, usable));
    cpu->schedule_is_stale = cpu->cgroup_groups > 0;
}

static void refresh(struct sim *sim, struct cpu *cpu, const struct sim_task *task,
                    struct candidates *c) {
    find_candidates(c, cpu, task->cgroup);
    if (cpu->schedule_is_stale)
        schedule(sim, cpu, c);
}

static void count_event(struct sim *sim, struct event *e, struct sim_task *task,
                        const double *work) {
    if (e->dormant || e->meaning.domain != DOMAIN_CPU)
        return;
    double count = 0;
    for (const struct term *t = e->meaning.terms;
         t < e->meaning.terms + MEANING_MAX_TERMS && t->weight; t++)
        count += t->weight * work[t->signal];
    e->count += count * (e->is_hardware ? sim->faults.count_factor ?: 1 : 1);
    if (e->is_hardware && e->config == sim->watched_config) {
        task->cgroup->watched += count;
        e->group->cpu->watched_ns += task->pending_ns;
    }
}

void pmu_count(struct sim *sim, struct cpu *cpu, struct sim_task *task, const double *work) {
    struct candidates c;
    refresh(sim, cpu, task, &c);
    for (unsigned i = 0; i < c.n; i++) {
        struct group *g = c.groups[i];
        g->enabled_ns += task->pending_ns;
        if (!g->scheduled)
            continue;
        g->running_ns += task->pending_ns;
        for (unsigned j = 0; j < g->n_events; j++)
            count_event(sim, g->events[j], task, work);
    }
}

void pmu_changed(struct sim *sim, struct cpu *cpu) {
    struct candidates c;
    cpu->schedule_is_stale = true;
    refresh(sim, cpu, cpu->current, &c);
    if (!cpu->overcommitted && !cpu->cgroup_groups)
        cpu->next_tick_ns = NEVER;
    else if (cpu->next_tick_ns == NEVER)
        cpu->next_tick_ns = cpu->now + TICK_NS;
}

/* Multiplexing: the first flexible group of each kind goes to the back. */
void pmu_tick(struct sim *sim, struct cpu *cpu) {
    struct candidates c;
    cpu_settle(sim, cpu);
    refresh(sim, cpu, cpu->current, &c);
    cpu->stats.interrupts += cpu->overcommitted;
    enum sim_rival_kind rotated = SIM_PINNED;
    for (unsigned i = 0; i < c.n && cpu->overcommitted; i++) {
        if (c.groups[i]->kind > rotated && c.groups[i]->n_hardware) {
            rotated = c.groups[i]->kind;
            c.groups[i]->order = sim->next_order++;
        }
    }
    cpu->next_tick_ns = NEVER;
    pmu_changed(sim, cpu);
}
