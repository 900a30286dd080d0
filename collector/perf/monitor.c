#include "collector/perf/monitor.h"

#include "collector/perf/attribution/attribution.h"
#include "collector/perf/emit.h"
#include "collector/perf/neighbours/neighbours.h"
#include "collector/perf/rotation.h"
#include "collector/perf/status.h"

struct monitor {
    struct setup setup;
    struct host *host;
    struct plan *plan;
    struct cgroup_view *cgroups;
    const struct limits *limits;

    struct deltas deltas;
    struct health *health;
    struct uncore *uncore;
    struct attribution *attribution;
    struct neighbours *neighbours;
    struct status_log status_log;
    uint64_t rotation_seed;
    enum plan_guests guests; /* as at the end of the last period */
};

struct monitor *monitor_new(struct kernel *kernel, struct cgroup_view *cgroups,
                            const struct limits *limits) {
    struct monitor *m = malloc(sizeof(*m));
    if (!m)
        return NULL;
    *m = (struct monitor){.setup.kernel = kernel,
                          .cgroups = cgroups,
                          .limits = limits,
                          .rotation_seed = kernel_now(kernel)};
    m->health = health_new(&m->setup);
    m->uncore = uncore_new(&m->setup, m->health);
    m->attribution = attribution_new(&m->setup, cgroups, &m->deltas);
    m->neighbours = neighbours_new(&m->setup);
    if (m->health && m->uncore && m->attribution && m->neighbours)
        return m;
    monitor_free(m);
    return NULL;
}

void monitor_free(struct monitor *m) {
    if (!m)
        return;
    attribution_free(m->attribution);
    for (size_t i = 0; i < m->setup.n_cpus; i++) {
        if (m->setup.cpus[i])
            cpu_counters_done(m->setup.cpus[i]);
        free(m->setup.cpus[i]);
    }
    free(m->setup.cpus);
    uncore_free(m->uncore);
    health_free(m->health);
    neighbours_free(m->neighbours);
    deltas_done(&m->deltas);
    free(m->setup.index.keys);
    plan_free(m->plan);
    host_free(m->host);
    free(m);
}

const struct setup *monitor_setup(const struct monitor *m) {
    return &m->setup;
}

void monitor_set_config(struct monitor *m, const struct config *config, bool has_other_signals) {
    m->setup.config = config;
    if (has_other_signals) {
        health_forget_signals(m->health);
        status_log_forget_signals(&m->status_log);
    }
}

int monitor_discover_host(struct monitor *m, struct problem *problem) {
    struct host *host;
    int r = host_discover(m->setup.kernel, &host, problem);
    if (r < 0)
        return r;
    host_free(m->host);
    m->setup.host = m->host = host;
    if (m->setup.cpus)
        return 0;
    /* The possible CPUs are fixed at boot. */
    if (!(m->setup.cpus = calloc(host->n_possible, sizeof(struct cpu_counters *))))
        return problem_set(problem, -ENOMEM, "out of memory");
    m->setup.n_cpus = host->n_possible;
    return 0;
}

static void note_withdrawals(struct total_index *index, const struct cpu_counters *cpu) {
    for (size_t i = 0; i < cpu->n_signals + cpu->n_closed_signals; i++)
        if (i >= cpu->n_signals || cpu->signals[i].is_withdrawn)
            index->keys[cpu->signals[i].in_totals].has_withdrawals = true;
}

static void end_period(struct monitor *m, const struct cpuset *last) {
    struct driver *driver = attribution_driver(m->attribution);
    COUNTING_CPU_FOREACH (cpu, &m->setup)
        cpu_counters_begin_period(cpu);
    cgroup_view_refresh(m->cgroups);
    driver->ops->read(driver, last);
    uncore_read(m->uncore, &m->deltas);

    struct cpu_counters *pmus;
    size_t n_pmus = uncore_pmus(m->uncore, &pmus);
    m->guests = limits_guests(m->limits, &m->setup);
    health_check(m->health, pmus, n_pmus, m->guests, driver->ops->mode == CGROUP_MODE_PERF);
    COUNTING_CPU_FOREACH (cpu, &m->setup) {
        cpu->enabled_ns += (double)cpu->period_ns;
        rotation_note_load(cpu);
        note_withdrawals(&m->setup.index, cpu);
    }
    neighbours_begin_period(m->neighbours);
    driver->ops->apply(driver);
    neighbours_end_period(m->neighbours, &m->deltas);
    uncore_update_totals(m->uncore);
}

void monitor_end_period(struct monitor *m) {
    end_period(m, &(struct cpuset){0});
}

static bool can_stay_open(const struct cpu_counters *cpu, const struct plan *plan) {
    if (cpu->needs_reopening || cpu->core_type >= plan->n_core_types)
        return false;
    const struct group_set *old = cpu->set, *new = &plan->core_types[cpu->core_type];
    return cpuset_has(&new->cpus, cpu->cpu) && old->n_groups == new->n_groups &&
           (old->n_groups == 0 ||
            memcmp(old->groups, new->groups, old->n_groups * sizeof(*old->groups)) == 0);
}

static void close_cpu(struct monitor *m, struct cpu_counters *cpu) {
    attribution_stop_cpu(m->attribution, cpu, true);
    cpu_counters_close(cpu);
}

/* The kernel may have moved the uncore PMUs to other CPUs, so those are always closed. */
static void close_what_changes(struct monitor *m, const struct plan *plan) {
    struct cpuset closing = {0};
    struct cpu_counters *pmus;
    bool needs_reading = uncore_pmus(m->uncore, &pmus) > 0;
    OPEN_CPU_FOREACH (cpu, &m->setup)
        if (!can_stay_open(cpu, plan)) {
            cpuset_add(&closing, cpu->cpu);
            needs_reading |= cpu->is_counting;
        }
    if (needs_reading)
        end_period(m, &closing);
    CPUSET_FOREACH (cpu, &closing)
        close_cpu(m, m->setup.cpus[cpu]);
    uncore_close(m->uncore);
}

/* Closed CPUs are included, since a cgroup's backlog may still be added to one. */
static int reserve_totals(struct monitor *m) {
    int r = driver_reserve_root(attribution_driver(m->attribution));
    for (size_t i = 0; r >= 0 && i < m->setup.n_cpus; i++)
        if (m->setup.cpus[i])
            r = totals_reserve(&m->setup.cpus[i]->totals, m->setup.index.size);
    return r;
}

int monitor_set_plan(struct monitor *m, struct plan *plan, uint64_t spare_descriptors,
                     bool is_paused) {
    struct setup *setup = &m->setup;
    close_what_changes(m, plan);
    int r = total_index_assign(&setup->index, plan);
    if (r < 0) {
        plan_free(plan);
        return r;
    }
    OPEN_CPU_FOREACH (cpu, setup)
        cpu_counters_follow_plan(cpu, plan, &plan->core_types[cpu->core_type], &setup->index);
    plan_free(m->plan);
    setup->plan = m->plan = plan;
    setup->plan_number++;
    setup->spare_descriptors = spare_descriptors;
    setup->is_paused = is_paused;
    m->guests = plan->core_types[0].guests;
    health_follow_plan(m->health);

    r = reserve_totals(m);
    if (r < 0) /* another reading would have nowhere to go */
        OPEN_CPU_FOREACH (cpu, setup)
            close_cpu(m, cpu);
    return r;
}

int monitor_open_cpu(struct monitor *m, size_t core_type, int number,
                     struct open_failure *failure) {
    struct setup *setup = &m->setup;
    if (!setup->cpus[number] && !(setup->cpus[number] = calloc(1, sizeof(struct cpu_counters))))
        return -ENOMEM;
    struct cpu_counters *cpu = setup->cpus[number];
    if (cpu->set)
        return 0;
    cpu->cpu = number;
    cpu->core_type = core_type;
    int r = health_prepare(m->health, cpu) ?: rotation_prepare(cpu);
    return r
               ?: cpu_counters_open(cpu, setup->kernel, m->plan, &m->plan->core_types[core_type],
                                    &setup->index, failure);
}

int monitor_open_uncore(struct monitor *m, const struct group_set **failed,
                        struct open_failure *failure) {
    return uncore_open(m->uncore, failed, failure);
}

void monitor_stop(struct monitor *m) {
    struct cpuset all = {0};
    COUNTING_CPU_FOREACH (cpu, &m->setup)
        cpuset_add(&all, cpu->cpu);
    end_period(m, &all);
    attribution_stop(m->attribution);
}

static bool driver_needs_reloading(const struct monitor *m) {
    const struct driver *driver = attribution_driver(m->attribution);
    return driver->ops->needs_reloading && driver->ops->needs_reloading(driver);
}

void monitor_start(struct monitor *m) {
    struct problem problem;
    if (driver_needs_reloading(m))
        monitor_stop(m);
    if (attribution_start(m->attribution, &problem) < 0) {
        monitor_stop(m);
        attribution_start_lesser(m->attribution, &problem);
    }
}

void monitor_retry_mode(struct monitor *m, bool at_once) {
    if (!attribution_try_configured(m->attribution, at_once))
        return;
    monitor_stop(m);
    monitor_start(m);
    if (attribution_is_as_configured(m->attribution))
        log_info("counting cgroups in the configured mode again");
}

bool monitor_needs_plan(const struct monitor *m) {
    bool is_broken = false;
    struct cpu_counters *pmus;
    OPEN_CPU_FOREACH (cpu, &m->setup)
        is_broken |= cpu->needs_reopening;
    for (size_t i = 0; i < uncore_pmus(m->uncore, &pmus); i++)
        is_broken |= pmus[i].needs_reopening;
    return is_broken || m->guests != m->plan->core_types[0].guests || driver_needs_reloading(m);
}

uint64_t monitor_rotation_deadline(const struct monitor *m) {
    return rotation_deadline(&m->setup);
}

void monitor_rotate(struct monitor *m) {
    rotation_run(&m->setup, attribution_driver(m->attribution), &m->rotation_seed);
}

static void clear_total(void *totals, void *index) {
    totals_clear(totals, *(size_t *)index);
}

void monitor_drop_unused_totals(struct monitor *m) {
    const struct uncore_domain *domains;
    for (size_t index; (index = total_index_release(&m->setup.index)) != NO_TOTAL;) {
        for (size_t i = 0; i < m->setup.n_cpus; i++)
            if (m->setup.cpus[i])
                totals_clear(m->setup.cpus[i]->totals, index);
        for (size_t i = 0; i < uncore_domains(m->uncore, &domains); i++)
            totals_clear(domains[i].totals, index);
        cgroup_view_visit_totals(m->cgroups, clear_total, &index);
    }
}

static void restore_total(void *totals, void *index) {
    struct total *total = totals_find(totals, *(size_t *)index);
    if (total)
        total->is_withdrawn = false;
}

/* A cgroup's series is withdrawn from when it runs where a signal is not counted, until that signal
 * is counted on every CPU again. Cgroups that stay on good CPUs keep theirs. */
void monitor_update_statuses(struct monitor *m) {
    struct total_key *keys = m->setup.index.keys;
    for (size_t t = 0; t < m->plan->n_core_types; t++)
        for (size_t i = 0; i < m->plan->n_signals; i++) {
            size_t index = m->setup.index.of_signal[t][i];
            if (index == NO_TOTAL || !keys[index].has_withdrawals ||
                status_of(&m->setup, m->uncore, t, i).status != STATUS_COUNTING)
                continue;
            cgroup_view_visit_totals(m->cgroups, restore_total, &index);
            keys[index].has_withdrawals = false;
        }
    status_log_changes(&m->status_log, &m->setup, m->uncore);
}

void monitor_emit(const struct monitor *m, struct metrics *table) {
    emit_totals(attribution_driver(m->attribution), m->uncore, table);
    struct cgroup_tree *tree = cgroup_view_tree(m->cgroups);
    if (tree)
        neighbours_emit(m->neighbours, tree, table);
}

void monitor_emit_health(const struct monitor *m, struct metrics *table) {
    attribution_emit_health(m->attribution, table);
}
