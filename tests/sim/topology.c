/* Which CPUs and shared PMUs there are, where they sit, and hotplug. */
#include <stdio.h>

#include "base/random.h"
#include "tests/sim/internal.h"

static void add_cpu(struct sim *sim, int core_type, int core, int sibling) {
    const struct model *model = sim->model->core_types[core_type];
    const struct sim_machine *m = &sim->machine;
    int socket = core / (int)m->cores, in_socket = core % (int)m->cores;
    uint64_t seed = m->seed * CPUSET_SIZE + (uint64_t)sim->n_cpus;
    struct cpu *cpu = &sim->cpus[sim->n_cpus];
    *cpu = (struct cpu){
        .number = sim->n_cpus++,
        .sibling = sibling,
        .sockets = m->sockets,
        .place = {.socket = socket,
                  .node = (int)(socket * m->nodes + in_socket * m->nodes / m->cores),
                  .cache = (int)(socket * m->caches + in_socket * m->caches / m->cores),
                  .core = in_socket,
                  .core_type = core_type,
                  .microarch = model->name},
        .model = model,
        .online = true,
        .now = sim->now,
        .random = random_next(&seed),
        .slot_share = 1,
        .next_tick_ns = NEVER,
    };
    if (sibling >= 0)
        sim->cpus[sibling].sibling = cpu->number;
    tasks_start_idle(sim, cpu);
}

/* The threads of a P-core are neighbours. The E-cores follow, and a low-power one comes last. */
static void add_hybrid_cpus(struct sim *sim, int cores) {
    int low_power = sim->model->n_core_types > 2;
    for (int core = 0; core < cores; core++) {
        int type = core >= cores - low_power ? 2 : core >= (cores - low_power + 1) / 2;
        add_cpu(sim, type, core, -1);
        if (type == 0 && sim->machine.smt)
            add_cpu(sim, type, core, sim->n_cpus - 1);
    }
}

static void add_shared_pmus(struct sim *sim, const struct uncore_model *model) {
    unsigned sockets = model->per_socket ? sim->machine.sockets : 1;
    unsigned instances = model->instances ?: 1;
    for (unsigned i = 0; i < sockets * instances; i++) {
        if (sim->n_shared_pmus == MAX_SHARED_PMUS)
            sim_abort("too many sockets");
        struct shared_pmu *pmu = &sim->shared_pmus[sim->n_shared_pmus++];
        *pmu = (struct shared_pmu){model, .instance = i % instances,
                                   .socket = model->per_socket ? (int)(i / instances) : -1};
        if (model->instances)
            snprintf(pmu->name, sizeof(pmu->name), "%s_%u", model->name, i);
        else
            snprintf(pmu->name, sizeof(pmu->name), "%s", model->name);
    }
}

static void fill_defaults(struct sim_machine *m, const struct model *model) {
    m->sockets = m->sockets ?: 1;
    m->cores = MAX(m->cores ?: 2, model->n_core_types > 2 ? model->n_core_types : 1);
    m->nodes = MIN(m->cores, m->nodes ?: (model->traits[TWO_NODES] ? 2 : 1));
    m->caches = MIN(m->cores, m->caches ?: (model->vendor == AMD ? 2 : 1));
    m->smt = m->smt && model->traits[HAS_SMT];
    m->no_uncore = m->no_uncore || m->no_pmu;
}

void topology_build(struct sim *sim) {
    struct sim_machine *m = &sim->machine;
    fill_defaults(m, sim->model);
    int cores = (int)(m->sockets * m->cores);
    sim->cpus = sim_alloc(sizeof(*sim->cpus) * 2 * cores);
    if (sim->model->n_core_types > 1)
        add_hybrid_cpus(sim, cores);
    else
        for (int i = 0; i < (m->smt ? 2 : 1) * cores; i++)
            add_cpu(sim, 0, i % cores, i < cores ? -1 : i - cores);

    struct cpuset offline;
    if (cpuset_parse(m->offline ?: "", &offline) < 0)
        sim_abort("%s is not a CPU list", m->offline);
    for (int i = 0; i < sim->n_cpus; i++)
        sim->cpus[i].online = !cpuset_has(&offline, i);

    for (const struct uncore_model *u = sim->model->uncore; u->name && !m->no_uncore; u++)
        if (!m->linux_6_1 || u->in_6_1 != ABSENT_IN_6_1)
            add_shared_pmus(sim, u);
}

int topology_domain(const struct cpu *cpu, enum domain domain) {
    const int ids[] = {cpu->number, cpu->place.cache, cpu->place.node, cpu->place.socket};
    return ids[domain];
}

struct cpu *topology_reader(struct sim *sim, const struct cpu *cpu, enum domain domain) {
    for (int i = 0; i < sim->n_cpus; i++)
        if (sim->cpus[i].online &&
            topology_domain(&sim->cpus[i], domain) == topology_domain(cpu, domain))
            return &sim->cpus[i];
    return NULL;
}

int sim_cpu_count(const struct sim *sim) {
    return sim->n_cpus;
}

const struct sim_place *sim_place(const struct sim *sim, int cpu) {
    return &sim->cpus[cpu].place;
}

void sim_set_online(struct sim *sim, int number, bool online) {
    struct cpu *cpu = &sim->cpus[number];
    cpu_catch_up(sim, cpu);
    cpu->online = online;
    cpu_reschedule(sim, cpu);
    if (!online)
        perf_cpu_offline(sim, cpu);
    sysfs_write(sim);
    procfs_write(sim);
}
