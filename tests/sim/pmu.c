/* Which groups get the counters, as the kernel would decide, and what they then count. */
#include "tests/sim/placement.h"

#define TICK_NS (4 * NS_PER_MS)
#define MAX_CANDIDATES 256

uint32_t pmu_counters(const struct sim *sim, const struct cpu *cpu) {
    const struct model *m = cpu->model;
    unsigned general = sim->machine.smt ? m->counters_smt : m->counters_no_smt;
    unsigned fixed = sim->machine.no_fixed ? 0 : m->fixed_counters;
    return (FIXED_COUNTER(fixed) - FIXED_COUNTER(0)) |
           ((1U << (sim->machine.counters ?: general)) - 1);
}

unsigned pmu_held_counters(const struct sim *sim) {
    return MIN(sim->machine.watchdog + sim->faults.hidden_counters, MAX_HELD);
}

/* The watchdog counts cycles. It and the hidden users are pinned, and so come before any group. */
static void add_held(const struct sim *sim, const struct cpu *cpu, struct event *held,
                     struct placement *p) {
    for (unsigned i = 0; i < pmu_held_counters(sim); i++) {
        held[i] = (struct event){.allowed = GENERAL_COUNTERS, .counter = cpu->held[i]};
        if (i == 0 && sim->machine.watchdog)
            held[i].allowed |= FIXED_COUNTER(cpu->model->vendor == INTEL ? 1 : 0);
        p->events[p->n++] = &held[i];
        p->n -= !placement_assign(p, cpu->model, pmu_counters(sim, cpu));
    }
}

/* x86_schedule_events() halves the general counters while one of these events is in use. */
static bool hits_smt_erratum(const struct sim *sim, const struct placement *p) {
    if (!sim->model->traits[SMT_ERRATUM] || !sim->machine.smt)
        return false;
    for (unsigned i = 0; i < p->n; i++)
        if ((p->events[i]->config & 0xfc) == 0xd0)
            return placement_general(p, false) > sim->model->counters_smt / 2;
    return false;
}

/* validate_group(), in arch/x86/events/core.c and in drivers/perf/arm_pmu.c. */
bool pmu_fits_alone(const struct sim *sim, const struct group *group) {
    if (group->pmu)
        return group->n_events <= group->pmu->model->counters;
    struct placement p = {0};
    placement_add(&p, group);
    if (p.n > 0 && p.events[0]->skips_validation && !group->enabled)
        p.events[0] = p.events[--p.n];
    return placement_assign(&p, group->cpu->model, pmu_counters(sim, group->cpu));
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

/* Puts the group on the PMU beside what is there, if all its events find counters. */
static bool try_group(const struct sim *sim, struct placement *all, const struct group *group) {
    struct placement trial = *all;
    placement_add(&trial, group);
    if (!placement_assign(&trial, group->cpu->model, pmu_counters(sim, group->cpu)) ||
        hits_smt_erratum(sim, &trial))
        return false;
    *all = trial;
    return true;
}

/* Once a flexible hardware group fails, the kernel tries no more of its kind: merge_sched_in() in
 * kernel/events/core.c. */
static void schedule(struct sim *sim, struct cpu *cpu, const struct candidates *c) {
    struct event held[MAX_HELD];
    struct placement all = {0};
    bool blocked[SIM_PER_TASK + 1] = {0};
    add_held(sim, cpu, held, &all);
    unsigned n_held = all.n;
    for (unsigned i = 0; i < c->n; i++) {
        struct group *g = c->groups[i];
        g->scheduled = !g->n_hardware || (!blocked[g->kind] && try_group(sim, &all, g));
        if (!g->scheduled)
            *(g->kind == SIM_PINNED ? &g->failed : &blocked[g->kind]) = true;
    }
    for (unsigned i = 0; i < all.n; i++)
        *(i < n_held ? &cpu->held[i] : &all.events[i]->counter) = all.counters[i];
    cpu->overcommitted = blocked[SIM_CPU_WIDE] || blocked[SIM_PER_TASK];
    cpu->stats.peak_general = MAX(cpu->stats.peak_general, placement_general(&all, true));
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
    if (e->dormant || e->meaning.domain != DOMAIN_CPU || hypervisor_filters(sim, e))
        return;
    double count = meaning_count(&e->meaning, work);
    if (e->is_hardware && !(e->counter & e->meaning.counters)) {
        const struct meaning wrong = silicon_misplaced(e->config, e->counter);
        count = meaning_count(&wrong, work);
    }
    count *= 1 - e->exclude_guest * task->work.guest_share;
    e->count += count * (e->is_hardware ? sim->faults.count_factor ?: 1 : 1);
    if (e->is_hardware && e->config == sim->watched_config) {
        task->cgroup->watched += count;
        e->group->cpu->watched_ns += task->pending_ns;
    }
}

/* An event's times are by local_clock(), which NTP does not slew. Those of an event that makes way
 * for a mediated PMU stand still while the guest runs: perf_load_guest_context(). */
static uint64_t time_of(const struct sim *sim, const struct group *g, const struct sim_task *task) {
    bool makes_way = sim->has_mediated_vm && g->n_hardware && g->events[0]->exclude_guest;
    double share = (1 - makes_way * task->work.guest_share) / (1 + sim->faults.clock_slew);
    return (uint64_t)((double)task->pending_ns * share);
}

void pmu_count(struct sim *sim, struct cpu *cpu, struct sim_task *task, const double *work) {
    struct candidates c;
    refresh(sim, cpu, task, &c);
    cpu->guest_ns += (uint64_t)((double)task->pending_ns * task->work.guest_share);
    for (unsigned i = 0; i < c.n; i++) {
        struct group *g = c.groups[i];
        uint64_t ns = time_of(sim, g, task);
        g->enabled_ns += ns;
        if (!g->scheduled)
            continue;
        g->running_ns += ns;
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
    cpu_apply_pending(sim, cpu);
    refresh(sim, cpu, cpu->current, &c);
    cpu->stats.interrupts += cpu->overcommitted;
    cpu->stats.multiplexed += cpu->overcommitted;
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
