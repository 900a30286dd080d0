/* The `minimal` profile: as much of `default` as every kind of core can count at once. */
#include <errno.h>

#include "collector/perf/plan/draft.h"

struct load {
    struct core_counters counters;
    event_set group; /* everything but cycles and instructions */
};

struct loads {
    struct load cores[PLAN_MAX_CORE_TYPES];
};

/* Adds a built-in signal or, if `id` is -1, a custom `event`, to every kind of core. Returns on how
 * many it takes counters. */
static int add_signal(const struct draft *draft, struct loads *loads, int id, const char *event) {
    int n_cores = 0;
    for (size_t i = 0; i < draft->host->n_core_types; i++) {
        const struct resolver *resolver = &draft->cores[i].resolver;
        struct load *load = &loads->cores[i];
        _cleanup_(resolution_done) struct resolution res = {0};
        int r = id < 0 ? resolve_custom(resolver, event, &res)
                       : resolve_builtin(resolver, (enum signal_id)id, &res);
        if (r < 0)
            return r;
        if (!is_planned_on(&res, PLACE_CORE))
            continue;
        n_cores++;
        event_set events = core_counters_add(&load->counters, &res);
        if (id == SIGNAL_CYCLES || id == SIGNAL_INSTRUCTIONS)
            load->counters.pool.steady |= events;
        else if (!core_counters_is_steady(&load->counters, id, events))
            load->group |= events;
    }
    return n_cores;
}

static bool all_fit(const struct draft *draft, const struct loads *loads) {
    for (size_t i = 0; i < draft->host->n_core_types; i++) {
        const struct load *load = &loads->cores[i];
        if (load->group &&
            !packing_fits(&load->counters.pool, load->group, load->counters.pool.preferred))
            return false;
    }
    return true;
}

/* Northbridge events go through a core's counters, and so would make it multiplex. */
static bool takes_no_core_counter(const struct draft *draft, enum signal_id id) {
    const struct catalog_core *known = draft->cores[0].resolver.known;
    if (signal_definitions[id].scope == SCOPE_CPU)
        return id == SIGNAL_PAGE_FAULTS || id == SIGNAL_CONTEXT_SWITCHES;
    return signal_definitions[id].in_default && known && known->entries[id].pmu;
}

static int add_configured(const struct draft *draft, struct loads *loads,
                          const bool wanted[SIGNAL_COUNT]) {
    int r = 0;
    for (size_t i = 0; i < draft->host->n_core_types; i++)
        core_counters_init(&loads->cores[i].counters, draft, i);
    for (int id = 0; r >= 0 && id < SIGNAL_COUNT; id++)
        if (wanted[id] && signal_definitions[id].scope == SCOPE_CPU)
            r = add_signal(draft, loads, id, NULL);
    for (size_t i = 0; r >= 0 && i < draft->config->n_custom; i++)
        r = add_signal(draft, loads, -1, draft->config->custom[i].event);
    return r;
}

int draft_choose_minimal(const struct draft *draft, bool wanted[SIGNAL_COUNT]) {
    wanted[SIGNAL_CYCLES] = wanted[SIGNAL_INSTRUCTIONS] = true;
    for (enum signal_id id = 0; id < SIGNAL_COUNT; id++)
        wanted[id] |= takes_no_core_counter(draft, id);

    _cleanup_free_ struct loads *loads = calloc(2, sizeof(*loads));
    int r = loads ? add_configured(draft, loads, wanted) : -ENOMEM;
    const struct ratio *candidates[RATIOS_MAX];
    size_t n = ratios_for_minimal(draft->ratios, candidates);
    for (size_t i = 0; r >= 0 && i < n; i++) {
        /* The first signal is of use alone, as local loads are where no remote ones can be counted.
         * The second is taken only with the first. */
        const struct ratio *ratio = candidates[i];
        enum signal_id first = ratio->other_is_rest ? ratio->other : ratio->numerator;
        enum signal_id second = ratio->other_is_rest ? ratio->numerator : ratio->other;
        struct loads *trial = &loads[1];
        *trial = *loads;
        r = add_signal(draft, trial, (int)first, NULL);
        if (r <= 0)
            continue;
        r = add_signal(draft, trial, (int)second, NULL);
        if (r < 0 || !all_fit(draft, trial))
            continue;
        wanted[first] = true;
        wanted[second] |= r > 0;
        *loads = *trial;
    }
    return MIN(r, 0);
}
