#include "collector/perf/replan.h"

#include <errno.h>
#include <string.h>

#include "collector/perf/attribution.h"
#include "collector/perf/kvm.h"
#include "collector/perf/learning.h"
#include "collector/perf/plan/descriptors.h"
#include "collector/perf/units.h"

static bool can_stay(const struct station *station, const struct plan *plan) {
    if (station->is_broken || station->core_type >= plan->n_core_types)
        return false;
    const struct group_set *old = station->set, *new = &plan->core_types[station->core_type];
    return cpuset_has(&new->cpus, station->cpu) && old->n_groups == new->n_groups &&
           (old->n_groups == 0 ||
            memcmp(old->groups, new->groups, old->n_groups * sizeof(*old->groups)) == 0);
}

/* Closes every station that `plan` does not carry on, after a last reading. */
static void retire(struct sampler *s, const struct plan *plan) {
    bool is_read = false;
    for (size_t cpu = 0; cpu < s->n_stations; cpu++) {
        struct station *station = s->stations[cpu];
        if (!station || !station->set)
            continue;
        station->is_retiring = !can_stay(station, plan);
        is_read |= station->is_retiring && station->is_started;
    }
    /* The kernel may have moved the units' counters, so they are always opened afresh. */
    if (is_read || s->n_unit_stations > 0)
        sampler_collect(s);
    attribution_retire(s);
    units_close(s);
}

static int reserve_accounts(struct sampler *s) {
    int r = attribution_reserve_root(s);
    for (size_t cpu = 0; r >= 0 && cpu < s->n_stations; cpu++)
        if (s->stations[cpu])
            r = account_reserve(&s->stations[cpu]->place.account, s->columns.n);
    return r;
}

/* Makes `*plan` the one in use, and leaves the old one in its place. */
static int adopt(struct sampler *s, struct plan **plan) {
    retire(s, *plan);
    int r = columns_assign(&s->columns, *plan);
    if (r < 0)
        return r;
    *plan = TAKE(s->plan, *plan);
    confirm_judge(s);
    r = reserve_accounts(s);
    for (size_t cpu = 0; cpu < s->n_stations; cpu++) {
        struct station *station = s->stations[cpu];
        if (!station || !station->set)
            continue;
        station_follow(station, s->plan, &s->plan->core_types[station->core_type], &s->columns);
        station->is_retiring = r < 0; /* no room for a last reading */
    }
    attribution_retire(s);
    return r;
}

static int open_cpu(struct sampler *s, size_t type, int cpu, struct refusal *refusal) {
    if (!s->stations[cpu] && !(s->stations[cpu] = calloc(1, sizeof(struct station))))
        return -ENOMEM;
    struct station *station = s->stations[cpu];
    if (station->set)
        return 0;
    station->cpu = cpu;
    station->core_type = type;
    station->shared_faults = s->shared_faults[type];
    int r = account_reserve(&station->place.account, s->columns.n);
    if (r >= 0)
        r = station_open(station, s->kernel, &s->plan->core_types[type], refusal);
    if (r >= 0)
        station_follow(station, s->plan, station->set, &s->columns);
    return r;
}

static bool hotplug_has_happened(struct sampler *s) {
    struct cpuset online;
    int r = kernel_read_cpus(s->kernel, &online, "%s/devices/system/cpu/online", s->kernel->sysfs);
    return r >= 0 && memcmp(&online, &s->host->online, sizeof(online)) != 0;
}

/* Returns 1 if the limits have learnt something, and a new plan is needed. */
static int learn(struct sampler *s, size_t type, const struct group_set *set, int error,
                 const struct refusal *refusal, struct problem *problem) {
    if (set && refusal->group != NO_GROUP && !(error == -ENODEV && hotplug_has_happened(s)) &&
        learn_from_refusal(s, type, set, refusal, error))
        return 1;
    return problem_set(problem, error, "cannot open the counters: %s", strerror(-error));
}

/* One CPU that fails does not keep the others closed. */
static int open_all(struct sampler *s, struct problem *problem) {
    int result = 0;
    for (size_t t = 0; t < s->plan->n_core_types; t++)
        CPUSET_FOREACH (cpu, &s->plan->core_types[t].cpus) {
            struct refusal refusal = {.group = NO_GROUP};
            int r = (size_t)cpu < s->n_stations ? open_cpu(s, t, cpu, &refusal) : 0;
            if (r < 0 && (result = learn(s, t, &s->plan->core_types[t], r, &refusal, problem)) > 0)
                return result;
        }
    struct refusal refusal = {.group = NO_GROUP};
    const struct group_set *set = NULL;
    int r = units_open(s, &set, &refusal);
    return r < 0 ? learn(s, 0, set, r, &refusal, problem) : result;
}

static int try_plan(struct sampler *s, struct problem *problem) {
    _cleanup_(plan_freep) struct plan *plan = NULL;
    memcpy(s->limits.sizes, s->pmu_sizes, sizeof(s->limits.sizes));
    s->limits.guests = kvm_guests(s);
    int r = plan_build(s->kernel, s->host, s->catalog, s->config, &s->limits, &plan, problem);
    if (r >= 0 && learn_pmu_sizes(s, plan))
        return 1;
    if (r >= 0)
        r = plan_reserve_descriptors(s->kernel, plan, &s->spare_descriptors, problem);
    if (r < 0)
        return r;
    r = adopt(s, &plan);
    return r < 0 ? problem_set(problem, r, "out of memory") : open_all(s, problem);
}

static int discover(struct sampler *s, struct problem *problem) {
    struct host *host;
    int r = host_discover(s->kernel, &host, problem);
    if (r < 0)
        return r;
    host_free(TAKE(s->host, host));
    if (s->stations)
        return 0;
    /* The possible CPUs are fixed at boot. */
    s->stations = calloc(host->n_possible, sizeof(struct station *));
    if (!s->stations)
        return problem_set(problem, -ENOMEM, "out of memory");
    s->n_stations = host->n_possible;
    return 0;
}

int replan(struct sampler *s, struct problem *problem) {
    int r = discover(s, problem);
    if (r >= 0)
        while ((r = try_plan(s, problem)) > 0) /* each round tightens a limit, so this ends */
            ;
    s->needs_plan = r < 0;
    return r;
}

bool replan_is_due(struct sampler *s, uint64_t now) {
    return learn_from_starvation(s, now) || s->needs_plan || hotplug_has_happened(s);
}
