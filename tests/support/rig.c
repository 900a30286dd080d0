#include "tests/support/rig.h"

#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "tests/support/unit.h"

const char *const rig_modes[] = {"bpf", "perf", "off", NULL};

struct rig *rig_new(const struct sim_machine *machine) {
    struct rig *rig = calloc(1, sizeof(*rig));
    assert_non_null(rig);
    rig->sim = sim_new(machine);
    snprintf(rig->label, sizeof(rig->label), "%s%s%s", sim_place(rig->sim, 0)->microarch,
             machine->smt ? ", SMT" : "", machine->watchdog ? ", watchdog" : "");
    log_set_level(getenv("MEMSTALL_TEST_LOG") ?: "error");
    return rig;
}

void rig_free(struct rig *rig) {
    sampler_free(rig->sampler);
    unsigned held = sim_open_descriptors(rig->sim) + sim_hook_is_loaded(rig->sim);
    if (held)
        fail_msg("%s: the sampler has left %u things open", rig->label, held);
    sim_free(rig->sim);
    config_free(rig->config);
    free(rig->series);
    free(rig);
}

struct config *rig_parse(const char *yaml) {
    struct config *config;
    struct problem problem;
    if (config_parse("test", yaml, strlen(yaml), &config, &problem) < 0)
        fail_msg("%s", problem.text);
    return config;
}

int rig_try_start(struct rig *rig, const char *yaml) {
    config_free(TAKE(rig->config, rig_parse(yaml)));
    return sampler_new(sim_kernel(rig->sim), rig->config, &rig->sampler, &rig->problem);
}

#define FORMAT_INTO(text, format)                                                                  \
    char text[1024];                                                                               \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    vsnprintf(text, sizeof(text), format, args);                                                   \
    va_end(args)

void rig_start(struct rig *rig, const char *format, ...) {
    FORMAT_INTO(yaml, format);
    size_t used = strlen(rig->label);
    snprintf(rig->label + used, sizeof(rig->label) - used, ", %s", yaml);
    if (rig_try_start(rig, yaml) < 0)
        fail_msg("%s: %s", rig->label, rig->problem.text);
}

int rig_reload(struct rig *rig, const char *format, ...) {
    FORMAT_INTO(yaml, format);
    _cleanup_(config_freep) struct config *config = rig_parse(yaml);
    int r = sampler_reconfigure(rig->sampler, config, &rig->problem);
    if (r >= 0)
        config = TAKE(rig->config, config);
    rig_accept(rig, sampler_snapshot(rig->sampler));
    return r;
}

static bool step(struct rig *rig) {
    sim_advance_to(rig->sim, sampler_deadline(rig->sampler));
    bool has_sampled = sampler_run(rig->sampler);
    rig->snapshot = NULL;
    if (has_sampled)
        rig_accept(rig, sampler_snapshot(rig->sampler));
    return has_sampled;
}

void rig_run(struct rig *rig, unsigned samples) {
    while (samples > 0)
        samples -= step(rig);
}

void rig_run_for(struct rig *rig, uint64_t ns) {
    uint64_t end = sim_now(rig->sim) + ns;
    while (sampler_deadline(rig->sampler) <= end)
        step(rig);
    sim_advance_to(rig->sim, end);
}

void rig_keep_busy(struct rig *rig) {
    static const struct sim_work kinds[] = {
        {"/a", .profile = {0.7, 9, 1.5, 0.35, 20000}},
        {"/b", .profile = {2.1, 0.6, 0.1, 0.1, 3000}},
        {"/c"},
    };
    for (int cpu = 0; cpu < sim_cpu_count(rig->sim); cpu++) {
        struct sim_work work = kinds[cpu % ARRAY_SIZE(kinds)];
        work.cpu = cpu;
        sim_spawn(rig->sim, &work);
    }
}

static size_t index_of(const struct rig *rig, const char *signal) {
    for (size_t i = 0; i < rig->snapshot->n_signals; i++)
        if (strcmp(rig->snapshot->signals[i].name, signal) == 0)
            return i;
    return SIZE_MAX;
}

static struct snapshot_value value_in(const struct rig *rig, const struct snapshot_value *values,
                                      const char *signal) {
    size_t i = index_of(rig, signal);
    return values && i != SIZE_MAX ? values[i] : (struct snapshot_value){NAN, NAN};
}

const struct snapshot_cpu *rig_cpu_row(const struct rig *rig, int cpu) {
    for (size_t i = 0; i < rig->snapshot->n_cpus; i++)
        if (rig->snapshot->cpus[i].cpu == cpu)
            return &rig->snapshot->cpus[i];
    return NULL;
}

struct snapshot_value rig_cpu(const struct rig *rig, int cpu, const char *signal) {
    const struct snapshot_cpu *row = rig_cpu_row(rig, cpu);
    return value_in(rig, row ? row->values : NULL, signal);
}

const struct snapshot_cgroup *rig_cgroup_row(const struct rig *rig, const char *path) {
    for (size_t i = 0; i < rig->snapshot->n_cgroups; i++)
        if (strcmp(rig->snapshot->cgroups[i].labels.cgroup, path) == 0)
            return &rig->snapshot->cgroups[i];
    return NULL;
}

struct snapshot_value rig_cgroup(const struct rig *rig, const char *path, const char *signal) {
    const struct snapshot_cgroup *row = rig_cgroup_row(rig, path);
    return value_in(rig, row ? row->values : NULL, signal);
}

struct snapshot_value rig_unit(const struct rig *rig, int socket, int cache, const char *signal) {
    for (size_t i = 0; i < rig->snapshot->n_uncore; i++) {
        const struct snapshot_unit *unit = &rig->snapshot->uncore[i];
        if (unit->socket == socket && (unit->scope == SCOPE_CACHE ? unit->cache : -1) == cache)
            return value_in(rig, unit->values, signal);
    }
    return value_in(rig, NULL, signal);
}

const struct snapshot_source *rig_source(const struct rig *rig, size_t type, const char *signal) {
    size_t i = index_of(rig, signal);
    if (i == SIZE_MAX || type >= rig->snapshot->n_core_types)
        fail_msg("%s: %s has no status on core type %zu", rig->label, signal, type);
    return &rig->snapshot->core_types[type].formulas[i];
}
