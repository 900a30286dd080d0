#include "collector/perf/neighbours/caches.h"

void caches_done(struct caches *caches) {
    free(caches->all);
    free(caches->of_cpu);
    *caches = (struct caches){0};
}

static struct cache *find_or_add(struct caches *caches, const struct host_cpu *where) {
    struct cache *cache = caches->all, *end = caches->all + caches->n;
    while (cache < end && (cache->socket != where->socket || cache->id != where->l3_cache))
        cache++;
    caches->n += cache == end;
    *cache = (struct cache){where->socket, where->l3_cache};
    return cache;
}

static int follow_plan(struct caches *caches, const struct setup *setup) {
    caches_done(caches);
    caches->all = calloc(setup->n_cpus, sizeof(struct cache));
    caches->of_cpu = calloc(setup->n_cpus, sizeof(struct cache *));
    if (!caches->all || !caches->of_cpu)
        return -ENOMEM;
    CPUSET_FOREACH (cpu, &setup->host->online)
        if ((size_t)cpu < setup->n_cpus && setup->host->cpus[cpu].l3_cache >= 0)
            caches->of_cpu[cpu] = find_or_add(caches, &setup->host->cpus[cpu]);
    caches->plan_number = setup->plan_number;
    return 0;
}

static bool is_counted(const struct cpu_counters *cpu, size_t i) {
    return i < cpu->n_signals && !cpu->signals[i].is_withdrawn;
}

/* A signal that is not counted for now still serves to bridge the gap, as its total does. */
static size_t choose_signal(const struct cpu_counters *cpu, const struct plan *plan) {
    size_t best = NO_FILLS_SIGNAL;
    int best_rank = 0;
    for (size_t i = 0; i < cpu->n_signals + cpu->n_closed_signals; i++) {
        int id = plan->signals[cpu->signals[i].in_plan].id;
        int rank = id == SIGNAL_L2_FILLS ? 2 : id == SIGNAL_L2_MISSES;
        rank += rank && is_counted(cpu, i) ? 2 : 0;
        if (rank > best_rank) {
            best = i;
            best_rank = rank;
        }
    }
    return best;
}

int caches_begin_period(struct caches *caches, const struct setup *setup) {
    int r = caches->plan_number == setup->plan_number ? 0 : follow_plan(caches, setup);
    if (r < 0)
        return r;
    for (struct cache *cache = caches->all; cache < caches->all + caches->n; cache++)
        *cache = (struct cache){cache->socket, cache->id};
    COUNTING_CPU_FOREACH (cpu, setup) {
        size_t i = cpu->fills_signal = choose_signal(cpu, setup->plan);
        struct cache *cache = caches->of_cpu[cpu->cpu];
        if (cache && is_counted(cpu, i))
            cache->has_counts |= cpu->totals->at[cpu->signals[i].in_totals].is_measured ||
                                 cpu->reading.values[cpu->signals[i].first_value] > 0;
        else if (cache)
            cache->has_gap = true;
    }
    return 0;
}

void cache_add_visit(struct cache *cache, struct visit *visit) {
    visit->next_in_cache = cache->visits;
    cache->visits = visit;
    cache->fills += visit->fills;
}

static void rank_tenant(struct cache *cache, struct tenant *tenant) {
    size_t i = cache->n_leaders;
    cache->n_leaders = MIN(i + 1, CACHE_LEADERS);
    for (; i > 0 && cache->leaders[i - 1].fills < tenant->fills; i--)
        if (i < CACHE_LEADERS)
            cache->leaders[i] = cache->leaders[i - 1];
    if (i < CACHE_LEADERS)
        cache->leaders[i] = (struct leader){tenant, tenant->fills};
}

void cache_sum_by_tenant(struct cache *cache) {
    for (struct visit *v = cache->visits; v; v = v->next_in_cache)
        v->tenant->fills += v->fills;
    for (struct visit *v = cache->visits; v; v = v->next_in_cache)
        v->tenant_fills = v->tenant->fills;
    for (struct visit *v = cache->visits; v; v = v->next_in_cache) {
        if (v->tenant->fills > 0)
            rank_tenant(cache, v->tenant);
        v->tenant->fills = 0;
    }
}
