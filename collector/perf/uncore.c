#include "collector/perf/uncore.h"

struct uncore {
    const struct setup *setup;
    struct health *health;
    struct cpu_counters *pmus;
    struct uncore_domain *domains;
    size_t n_pmus, n_domains;
};

struct uncore *uncore_new(const struct setup *setup, struct health *health) {
    struct uncore *u = malloc(sizeof(*u));
    if (u)
        *u = (struct uncore){setup, health};
    return u;
}

void uncore_close(struct uncore *u) {
    while (u->n_pmus > 0)
        cpu_counters_done(&u->pmus[--u->n_pmus]);
    free(TAKE_PTR(u->pmus));
}

void uncore_free(struct uncore *u) {
    if (!u)
        return;
    uncore_close(u);
    for (size_t i = 0; i < u->n_domains; i++)
        free(u->domains[i].totals);
    free(u->domains);
    free(u);
}

size_t uncore_pmus(const struct uncore *u, struct cpu_counters **ret) {
    *ret = u->pmus;
    return u->n_pmus;
}

size_t uncore_domains(const struct uncore *u, const struct uncore_domain **ret) {
    *ret = u->domains;
    return u->n_domains;
}

static bool counts_for(const struct group_set *set, const struct uncore_domain *domain) {
    return domain->scope == set->scope && domain->socket == set->socket &&
           (domain->scope != SCOPE_CACHE || domain->cache == set->cache);
}

static int reserve_domain(struct uncore *u, const struct group_set *set) {
    size_t n_totals = u->setup->index.size;
    for (size_t i = 0; i < u->n_domains; i++)
        if (counts_for(set, &u->domains[i]))
            return totals_reserve(&u->domains[i].totals, n_totals);

    struct uncore_domain *domains = reallocarray(u->domains, u->n_domains + 1, sizeof(*domains));
    if (!domains)
        return -ENOMEM;
    u->domains = domains;
    domains[u->n_domains] = (struct uncore_domain){set->scope, set->socket, set->cache,
                                                   .updated_ns = kernel_now(u->setup->kernel)};
    int r = totals_reserve(&domains[u->n_domains].totals, n_totals);
    u->n_domains += r >= 0;
    return r;
}

static int open_pmu(struct uncore *u, const struct group_set *set, struct open_failure *failure) {
    const struct setup *setup = u->setup;
    struct cpu_counters *pmu = &u->pmus[u->n_pmus];
    pmu->cpu = cpuset_next(&set->cpus, 0);
    int r = reserve_domain(u, set) ?: health_prepare(u->health, pmu);
    if (r >= 0)
        r = cpu_counters_open(pmu, setup->kernel, setup->plan, set, &setup->index, failure);
    if (r < 0) {
        cpu_counters_done(pmu);
        return r;
    }
    cpu_counters_start(pmu, setup->kernel);
    u->n_pmus++;
    return 0;
}

static bool is_open_anywhere(const struct uncore *u, size_t signal) {
    for (size_t i = 0; i < u->n_pmus; i++)
        if (u->pmus[i].set->formulas[signal].group >= 0)
            return true;
    return false;
}

/* sysfs lists a PMU if any socket has it, and on the others the kernel refuses it as it would a bad
 * event. So it is taken for absent only if its signals have opened somewhere else. */
static int open_pmus(struct uncore *u, const struct group_set **failed,
                     struct open_failure *failure) {
    const struct plan *plan = u->setup->plan;
    const struct group_set *absent[PLAN_MAX_SIGNALS] = {0};
    int absent_error = 0;
    for (const struct group_set *set = plan->uncore; set < plan->uncore + plan->n_uncore; set++) {
        *failed = set;
        int r = open_pmu(u, set, failure);
        if (r >= 0)
            continue;
        if ((r != -EINVAL && r != -ENOENT) ||
            !counters_are_absent(u->setup->kernel, set, cpuset_next(&set->cpus, 0)))
            return r;
        absent_error = r;
        for (size_t i = 0; i < plan->n_signals; i++)
            if (set->formulas[i].group >= 0)
                absent[i] = set;
    }
    for (size_t i = 0; i < plan->n_signals; i++)
        if (absent[i] && !is_open_anywhere(u, i)) {
            const struct formula *formula = &absent[i]->formulas[i];
            *failed = absent[i];
            *failure = (struct open_failure){(size_t)formula->group, formula->terms[0].event};
            return absent_error;
        }
    return 0;
}

int uncore_open(struct uncore *u, const struct group_set **failed, struct open_failure *failure) {
    if (u->setup->plan->n_uncore == 0)
        return 0;
    u->pmus = calloc(u->setup->plan->n_uncore, sizeof(*u->pmus));
    int r = u->pmus ? open_pmus(u, failed, failure) : -ENOMEM;
    if (r < 0)
        uncore_close(u);
    return r;
}

void uncore_read(struct uncore *u, struct deltas *deltas) {
    for (size_t i = 0; i < u->n_pmus; i++) {
        cpu_counters_begin_period(&u->pmus[i]);
        cpu_counters_read(&u->pmus[i], u->setup->kernel);
        deltas_add_period(deltas, &u->pmus[i]);
    }
}

static void add_to_sum(struct uncore_sum *sum, const struct cpu_counters *pmu,
                       const struct cpu_signal *signal) {
    enum signal_fault fault = health_fault(pmu, signal->in_plan);
    bool others_are_measured = sum->is_measured || sum->n_pmus == 0;
    sum->is_measured = others_are_measured && pmu->totals->at[signal->in_totals].is_measured;
    sum->n_pmus++;
    sum->lead = pmu->set->groups[signal->formula->group].lead;
    sum->count += signal->added.count;
    sum->counted_ns += signal->added.counted_ns;
    sum->period_ns += (double)pmu->period_ns;
    sum->fault = MAX(sum->fault, fault);
}

struct uncore_sum uncore_sum(const struct uncore *u, const struct uncore_domain *domain,
                             size_t signal) {
    struct uncore_sum sum = {0};
    for (size_t p = 0; p < u->n_pmus; p++)
        for (size_t i = 0; counts_for(u->pmus[p].set, domain) && i < u->pmus[p].n_signals; i++)
            if (u->pmus[p].signals[i].in_plan == signal)
                add_to_sum(&sum, &u->pmus[p], &u->pmus[p].signals[i]);
    return sum;
}

/* Returns the time that the total has been brought forward by. While a signal is not counted on
 * every PMU it has no series, and its total goes on at its latest rate, as a CPU's does. */
static double update_total(const struct uncore *u, struct uncore_domain *domain, size_t signal,
                           double elapsed_ns) {
    enum signal_status planned = u->setup->plan->core_types[0].formulas[signal].status;
    struct total *total = totals_find(domain->totals, u->setup->index.of_signal[0][signal]);
    struct uncore_sum sum = uncore_sum(u, domain, signal);
    bool is_open = sum.n_pmus > 0;
    if (!total || (!is_open && planned != STATUS_PAUSED && planned != STATUS_STARVED))
        return 0;

    double ns = is_open ? sum.period_ns / (double)sum.n_pmus : elapsed_ns;
    if (is_open && !fault_descriptions[sum.fault].withdraws) {
        total->count += sum.count;
        total->counted_ns += sum.counted_ns / (double)sum.n_pmus;
        if (sum.is_measured && ns > 0)
            window_note_rate(&total->windows[false], sum.count / ns, ns);
    } else {
        total->count += total_rate(total, false) * ns;
    }
    if (is_open) {
        total->is_withdrawn = sum.fault != FAULT_NONE || (total->is_withdrawn && !sum.is_measured);
        total->is_measured |= sum.is_measured;
    }
    return ns;
}

void uncore_update_totals(struct uncore *u) {
    const struct plan *plan = u->setup->plan;
    uint64_t now_ns = kernel_now(u->setup->kernel);
    for (size_t d = 0; d < u->n_domains; d++) {
        struct uncore_domain *domain = &u->domains[d];
        double covered_ns = 0, elapsed_ns = (double)(now_ns - domain->updated_ns);
        for (size_t signal = 0; signal < plan->n_signals; signal++) {
            if (plan->signals[signal].scope != domain->scope)
                continue;
            double ns = update_total(u, domain, signal, elapsed_ns);
            covered_ns = covered_ns > 0 ? covered_ns : ns;
        }
        domain->enabled_ns += covered_ns;
        domain->updated_ns = now_ns;
    }
}
