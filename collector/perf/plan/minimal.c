#include "collector/perf/plan/minimal.h"

#include "collector/perf/plan/core_counters.h"
#include "collector/perf/plan/resolve.h"

/* The events of the signals that are chosen so far. */
struct minimal_choice {
    struct core_counters counters[PLAN_MAX_CORE_TYPES];
    event_set groups[PLAN_MAX_CORE_TYPES]; /* everything but cycles and instructions */
    size_t n_core_types;
};

/* Adds a built-in signal or, if `id` is -1, a custom `event`. Returns on how many core types it
 * takes counters. */
static int add_signal(struct minimal_choice *choice, int id, const char *event) {
    int n = 0;
    for (size_t i = 0; i < choice->n_core_types; i++) {
        struct core_counters *counters = &choice->counters[i];
        _cleanup_(resolution_done) struct resolution res = {0};
        int r = resolve_signal(counters->resolver, id, event, &res);
        if (r < 0)
            return r;
        if (!is_planned_on(&res, ON_CORE))
            continue;
        n++;
        event_set events = core_counters_add(counters, &res);
        if (id == SIGNAL_CYCLES || id == SIGNAL_INSTRUCTIONS)
            counters->pool.base |= events;
        else if (!core_counters_is_base(counters, id, events))
            choice->groups[i] |= events;
    }
    return n;
}

static bool all_fit(const struct minimal_choice *choice) {
    for (size_t i = 0; i < choice->n_core_types; i++) {
        const struct counter_pool *pool = &choice->counters[i].pool;
        if (choice->groups[i] && !assignment_fits(pool, choice->groups[i], pool->preferred))
            return false;
    }
    return true;
}

/* Adds a ratio's signals if they fit. The first is added even where the second cannot be counted:
 * local loads, for example, are useful without remote ones. The second is never added alone. */
static int add_if_fits(struct minimal_choice *choice, const struct ratio *ratio,
                       bool wanted[SIGNAL_COUNT]) {
    enum signal_id first = ratio->other_is_rest ? ratio->other : ratio->numerator;
    enum signal_id second = ratio->other_is_rest ? ratio->numerator : ratio->other;
    struct minimal_choice trial = *choice;
    int r = add_signal(&trial, (int)first, NULL);
    if (r <= 0)
        return r;
    r = add_signal(&trial, (int)second, NULL);
    if (r < 0 || !all_fit(&trial))
        return r;
    wanted[first] = true;
    wanted[second] |= r > 0;
    *choice = trial;
    return 0;
}

/* Northbridge events go through a core's counters, and so would make it multiplex. Memory
 * channels are multiplexed on their own PMU. */
static bool takes_no_core_counter(const struct catalog_core *known, enum signal_id id) {
    if (signal_definitions[id].scope == SCOPE_CPU)
        return id == SIGNAL_PAGE_FAULTS || id == SIGNAL_CONTEXT_SWITCHES;
    return signal_definitions[id].in_default && known && known->entries[id].pmu &&
           known->entries[id].n_channels == 0;
}

int minimal_choose(const struct resolver *resolvers, const struct config *config,
                   const struct plan_limits *limits, const struct ratios *ratios,
                   bool wanted[SIGNAL_COUNT]) {
    wanted[SIGNAL_CYCLES] = wanted[SIGNAL_INSTRUCTIONS] = true;
    for (enum signal_id id = 0; id < SIGNAL_COUNT; id++)
        wanted[id] |= takes_no_core_counter(resolvers[0].known, id);

    struct minimal_choice choice = {.n_core_types = resolvers[0].host->n_core_types};
    int r = 0;
    for (size_t i = 0; i < choice.n_core_types; i++)
        core_counters_init(&choice.counters[i], &resolvers[i], &limits->sizes[i],
                           config->max_counters);
    for (int id = 0; r >= 0 && id < SIGNAL_COUNT; id++)
        if (wanted[id] && signal_definitions[id].scope == SCOPE_CPU)
            r = add_signal(&choice, id, NULL);
    for (size_t i = 0; r >= 0 && i < config->n_custom; i++)
        r = add_signal(&choice, -1, config->custom[i].event);

    const struct ratio *candidates[RATIOS_MAX];
    size_t n = ratios_ranked(ratios, RANKING_MINIMAL, candidates);
    for (size_t i = 0; r >= 0 && i < n; i++)
        r = add_if_fits(&choice, candidates[i], wanted);
    return MIN(r, 0);
}
