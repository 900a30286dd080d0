/* Other programs that want the core's counters. A rival is a group of events that count nothing. */
#include "tests/sim/internal.h"

struct sim_rival *sim_rival_start(struct sim *sim, int number, enum sim_rival_kind kind,
                                  int counters) {
    struct cpu *cpu = &sim->cpus[number];
    cpu_catch_up(sim, cpu);
    struct group *group =
        group_new(sim, (struct group){.cpu = cpu, .kind = kind, .foreign = true, .enabled = true});
    struct event event = {.is_hardware = true, .meaning.counters = GENERAL_COUNTERS};
    if (counters == SIM_ALL) {
        event.meaning.counters = pmu_counters(sim, cpu, true);
        counters = __builtin_popcount(event.meaning.counters);
    }
    for (int i = 0; i < counters; i++)
        group_add(group, event);
    pmu_changed(sim, cpu);
    return (struct sim_rival *)group;
}

double sim_rival_coverage(struct sim *sim, const struct sim_rival *rival) {
    const struct group *group = (const struct group *)rival;
    cpu_catch_up(sim, group->cpu);
    return group->enabled_ns ? (double)group->running_ns / (double)group->enabled_ns : 0;
}

void sim_rival_stop(struct sim *sim, struct sim_rival *rival) {
    struct group *group = (struct group *)rival;
    for (unsigned n = group->n_events; n > 0; n--)
        event_release(sim, group->events[n - 1]);
}

/* By now the seam's user has no groups left. */
void rivals_free(struct sim *sim) {
    for (struct cpu *cpu = sim->cpus; cpu < sim->cpus + sim->n_cpus; cpu++)
        while (cpu->groups)
            sim_rival_stop(sim, (struct sim_rival *)cpu->groups);
}
