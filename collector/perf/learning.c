#include "collector/perf/learning.h"

#include <errno.h>
#include <string.h>

#include "collector/perf/health.h"
#include "collector/perf/probe.h"

/* Trying whole groups again costs a sample or two if they still do not run. */
#define FIRST_UNSPLIT_WAIT_NS (60 * NS_PER_S)
#define LAST_UNSPLIT_WAIT_NS (24ULL * 3600 * NS_PER_S)

static bool uses_counters(const struct group_set *set) {
    for (size_t g = 0; g < set->n_groups; g++)
        if (set->groups[g].hardware)
            return true;
    return false;
}

bool learn_pmu_sizes(struct sampler *s, const struct plan *plan) {
    bool is_news = false;
    for (size_t t = 0; t < plan->n_core_types; t++) {
        int cpu = cpuset_next(&plan->core_types[t].cpus, 0);
        if (s->pmu_sizes[t].general_counters || cpu < 0 || !uses_counters(&plan->core_types[t]))
            continue;
        s->pmu_sizes[t] = probe_pmu_size(s->kernel, &s->host->core_types[t], cpu);
        if (s->pmu_sizes[t].general_counters == 0)
            continue;
        log_debug("%s has %u general counters, and %s fixed one for cycles",
                  plan->core_types[t].pmu, s->pmu_sizes[t].general_counters,
                  s->pmu_sizes[t].lacks_fixed ? "no" : "a");
        is_news = true;
    }
    return is_news;
}

static bool is_base(const struct plan *plan, const struct plan_group *group) {
    int id = plan->signals[group->lead].id;
    return id == SIGNAL_CYCLES || id == SIGNAL_INSTRUCTIONS;
}

/* False if the planner has been asked for smaller groups before, and so has none to offer. */
static bool split(struct sampler *s, size_t core_type, const struct plan_group *group) {
    struct plan_core_limits *limits = &s->limits.core_types[core_type];
    unsigned smaller = (unsigned)group->n_events - 1;
    if (!group->hardware || smaller == 0)
        return false;
    if (is_base(s->plan, group))
        return !TAKE(limits->split_base, true);
    if (limits->max_group_events && limits->max_group_events <= smaller)
        return false;
    limits->max_group_events = smaller;
    return true;
}

static bool source_uses(const struct formula *formula, const struct refusal *refusal) {
    for (size_t t = 0; formula->group == (int)refusal->group && t < formula->n_terms; t++)
        if (formula->terms[t].event == refusal->event)
            return true;
    return false;
}

static bool is_about_the_event(int error) {
    static const int errors[] = {ENOENT, EOPNOTSUPP, EINVAL, ENODEV, ENOSPC,  ENXIO,
                                 EACCES, EPERM,      ENOSYS, EBUSY,  ENODATA, E2BIG};
    for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
        if (error == -errors[i])
            return true;
    return false;
}

bool learn_from_refusal(struct sampler *s, size_t core_type, const struct group_set *set,
                        const struct refusal *refusal, int error) {
    if (!is_about_the_event(error))
        return false;
    if (refusal->opens_without_guests)
        return !TAKE(s->guests_are_refused, true);
    if (refusal->opens_alone && set->scope == SCOPE_CPU &&
        split(s, core_type, &set->groups[refusal->group]))
        return true;
    bool is_news = false;
    for (size_t i = 0; i < s->plan->n_signals; i++)
        if (source_uses(&set->formulas[i], refusal))
            is_news |= !TAKE(s->limits.refused[core_type][i], -error);
    return is_news;
}

/* What held the counters may have gone. */
static bool unsplit(struct sampler *s) {
    static const struct plan_core_limits none;
    bool has_changed = false;
    for (size_t t = 0; t < PLAN_MAX_CORE_TYPES; t++) {
        struct plan_core_limits old = TAKE(s->limits.core_types[t], none);
        has_changed |= old.max_group_events || old.split_base;
        for (size_t i = 0; i < PLAN_MAX_SIGNALS; i++)
            if (s->limits.refused[t][i] == EBUSY) {
                s->limits.refused[t][i] = 0;
                has_changed = true;
            }
    }
    return has_changed;
}

static bool has_starved_signal(const struct station *station) {
    for (size_t i = 0; i < station->place.n_lanes; i++)
        if (station->starved >> station->recipes[i].signal & 1)
            return true;
    return false;
}

/* Smaller groups cost coverage on every CPU of the kind, so a few CPUs that starve do without. */
static void find_mostly_starved(const struct sampler *s, bool ret[PLAN_MAX_CORE_TYPES]) {
    int majority[PLAN_MAX_CORE_TYPES] = {0};
    STATION_FOREACH (station, s)
        majority[station->core_type] += has_starved_signal(station) ? 1 : -1;
    for (size_t t = 0; t < PLAN_MAX_CORE_TYPES; t++)
        ret[t] = majority[t] > 0;
}

bool learn_from_starvation(struct sampler *s, uint64_t now) {
    bool has_split = false, is_starved = false, is_stuck = false, mostly[PLAN_MAX_CORE_TYPES];
    find_mostly_starved(s, mostly);
    STATION_FOREACH (station, s) {
        if (!mostly[station->core_type])
            continue;
        is_starved = true;
        for (size_t g = 0; g < station->set->n_groups; g++)
            if (health_group_is_starved(station, g)) {
                has_split |= split(s, station->core_type, &station->set->groups[g]);
                is_stuck |= station->set->groups[g].n_events == 1;
            }
    }
    /* If even single events starve, size was not the trouble: somebody holds every counter. */
    s->split_in_vain |= is_stuck;
    if (is_starved || !s->unsplit_ns) {
        s->unsplit_ns = now + MAX(s->unsplit_wait_ns, FIRST_UNSPLIT_WAIT_NS);
        return has_split;
    }
    if (TAKE(s->split_in_vain, false))
        return unsplit(s);
    if (now < s->unsplit_ns)
        return false;
    bool has_changed = unsplit(s);
    uint64_t longer = 4 * MAX(s->unsplit_wait_ns, FIRST_UNSPLIT_WAIT_NS);
    s->unsplit_wait_ns = has_changed ? MIN(longer, LAST_UNSPLIT_WAIT_NS) : 0;
    s->unsplit_ns = 0;
    return has_changed;
}
