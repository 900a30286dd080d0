#include "collector/perf/plan/groups.h"

#include "collector/perf/plan/group_set.h"
#include "collector/perf/plan/packing.h"

#define NO_GROUP SIZE_MAX

struct grouping {
    const struct plan *plan;
    const struct plan_core_limits *limits;
    struct group_set *set;
    struct resolution *signals;
    struct core_counters *counters;
    event_set events[PLAN_MAX_SIGNALS]; /* of each signal that is in no group yet */
    size_t item_of[PLAN_MAX_SIGNALS];   /* its item: the first signal that must share its group */
    event_set grouped[PLAN_MAX_GROUPS]; /* the events of each group on the core's counters */
};

static void reject_as_too_many(struct resolution *resolution) {
    resolution_reject(resolution, STATUS_UNSUPPORTED,
                      "a CPU can take %d events in %d groups; configure fewer signals",
                      PLAN_MAX_EVENTS, PLAN_MAX_GROUPS);
}

static bool add_to_group(struct grouping *g, size_t signal, size_t group) {
    struct resolution *res = &g->signals[signal];
    event_set events = g->events[signal];
    g->events[signal] = 0;
    if (!group_set_add_signal(g->set, group, signal, res, res->terms)) {
        reject_as_too_many(res);
        return false;
    }
    g->grouped[group] |= events;
    struct formula *formula = &g->set->formulas[signal];
    formula->may_be_misplaced = core_counters_may_misplace(g->counters, events);
    if (formula->may_be_misplaced && g->set->has_generic_driver && !formula->caveat[0])
        snprintf(formula->caveat, sizeof(formula->caveat), PLAN_GENERIC_DRIVER_WARNING);
    return true;
}

static bool check_fits_alone(struct grouping *g, size_t signal) {
    const struct counter_pool *pool = &g->counters->pool;
    if (assignment_fits(pool, g->events[signal], pool->limit))
        return true;
    char obstacle[128];
    core_counters_obstacle(g->counters, g->events[signal], obstacle, sizeof(obstacle));
    resolution_reject(
        &g->signals[signal], STATUS_UNSUPPORTED,
        "it does not fit beside %s, which count all the time: %s",
        g->plan->signals[signal].id == SIGNAL_INSTRUCTIONS ? "cycles" : "cycles and instructions",
        obstacle);
    g->events[signal] = 0;
    return false;
}

static size_t find_ungrouped(const struct grouping *g, enum signal_id id) {
    size_t signal = plan_find_signal(g->plan, id);
    return signal != PLAN_NO_SIGNAL && g->events[signal] ? signal : PLAN_NO_SIGNAL;
}

static void group_base(struct grouping *g) {
    static const enum signal_id ids[] = {SIGNAL_CYCLES, SIGNAL_INSTRUCTIONS};
    for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
        size_t signal = find_ungrouped(g, ids[i]);
        if (signal == PLAN_NO_SIGNAL || !check_fits_alone(g, signal))
            continue;
        g->counters->pool.base |= g->events[signal];
        add_to_group(g, signal, g->limits->split_base ? g->set->n_groups : 0);
    }
    /* Other names for the same events cost nothing. */
    for (size_t i = 0; i < g->plan->n_signals; i++) {
        if (!g->events[i] ||
            !core_counters_is_base(g->counters, g->plan->signals[i].id, g->events[i]))
            continue;
        const struct plan_group *first = &g->set->groups[0];
        if (g->set->n_groups == 1)
            add_to_group(g, i, 0);
        else if (g->signals[i].n_terms == 1)
            add_to_group(g, i, !plan_event_same(&first->events[0], &g->signals[i].terms[0].event));
    }
}

/* The kernel lets only events of one PMU share a group. */
static void group_counterless(struct grouping *g) {
    for (size_t i = 0; i < g->plan->n_signals; i++) {
        if (!is_planned_on(&g->signals[i], ON_EACH_CPU))
            continue;
        size_t group = 0;
        while (group < g->set->n_groups &&
               g->set->groups[group].events[0].type != g->signals[i].terms[0].event.type)
            group++;
        add_to_group(g, i, group);
    }
}

static event_set item_events(const struct grouping *g, size_t item) {
    event_set events = 0;
    for (size_t i = 0; i < g->plan->n_signals; i++)
        events |= g->item_of[i] == item ? g->events[i] : 0;
    return events;
}

static void add_apart_caveat(struct grouping *g, size_t signal, size_t other,
                             const char *obstacle) {
    struct formula *formula = &g->signals[signal].formula;
    if (!formula->caveat[0])
        snprintf(formula->caveat, sizeof(formula->caveat), "not counted at the same time as %s: %s",
                 g->plan->signals[other].name, obstacle);
}

static void add_multiplexed_caveat(struct grouping *g, size_t signal, event_set events) {
    struct formula *formula = &g->signals[signal].formula;
    char obstacle[128];
    size_t used = strlen(formula->caveat);
    core_counters_obstacle(g->counters, events, obstacle, sizeof(obstacle));
    snprintf(formula->caveat + used, sizeof(formula->caveat) - used,
             "%sin its slice the kernel multiplexes it with cycles and instructions: %s",
             used ? "; " : "", obstacle);
}

static void join_pair(struct grouping *g, size_t a, size_t b, bool essential) {
    const struct counter_pool *pool = &g->counters->pool;
    size_t kept = MIN(g->item_of[a], g->item_of[b]), merged = MAX(g->item_of[a], g->item_of[b]);
    event_set first = item_events(g, kept), second = item_events(g, merged), both = first | second;
    bool grows = both != first && both != second;
    bool fits = assignment_fits(pool, both, essential ? pool->limit : pool->preferred);
    /* Where SMT halves the counters, the pair may still be multiplexed with the base events. */
    fits |= essential && g->counters->halved && core_counters_fit_without_base(g->counters, both);
    bool allowed = !pool->max_events || count_bits(both) <= pool->max_events;
    if (!grows || (fits && allowed)) {
        for (size_t i = 0; i < g->plan->n_signals; i++)
            g->item_of[i] = g->item_of[i] == merged ? kept : g->item_of[i];
    } else if (essential) {
        char obstacle[128] = "the kernel did not run so large a group";
        if (!fits)
            core_counters_obstacle(g->counters, both, obstacle, sizeof(obstacle));
        add_apart_caveat(g, a, b, obstacle);
        add_apart_caveat(g, b, a, obstacle);
    }
}

/* A ratio is accurate only if its signals count at the same time. Earlier ratios go first. */
static void join_compared(struct grouping *g, const struct ratios *ratios) {
    for (const struct ratio *ratio = ratios->items; ratio < ratios->items + ratios->n; ratio++) {
        size_t a = find_ungrouped(g, ratio->numerator), b = find_ungrouped(g, ratio->other);
        if (ratio->together != TOGETHER_NO && a != PLAN_NO_SIGNAL && b != PLAN_NO_SIGNAL)
            join_pair(g, a, b, ratio->together == TOGETHER_ESSENTIAL);
    }
}

/* Gives each item a slice. One that does not fit beside the base events has a slice to itself. */
static void choose_slices(struct grouping *g, size_t slice_of_item[PLAN_MAX_SIGNALS]) {
    const struct counter_pool *pool = &g->counters->pool;
    event_set items[PLAN_MAX_SIGNALS];
    size_t firsts[PLAN_MAX_SIGNALS], slices[PLAN_MAX_SIGNALS], n_items = 0, last = PLAN_MAX_SIGNALS;
    for (size_t i = 0; i < g->plan->n_signals; i++) {
        event_set events = g->events[i] ? item_events(g, g->item_of[i]) : 0;
        bool is_too_large = events && !assignment_fits(pool, events, pool->limit);
        if (is_too_large)
            add_multiplexed_caveat(g, i, events);
        if (!events || g->item_of[i] != i)
            continue;
        if (is_too_large) {
            slice_of_item[i] = --last;
            continue;
        }
        firsts[n_items] = i;
        items[n_items++] = events;
    }
    packing_solve(pool, items, n_items, slices);
    for (size_t item = 0; item < n_items; item++)
        slice_of_item[firsts[item]] = slices[item];
}

/* Groups come out in the order of their first signals, whatever order the search found them in. */
static void group_rotating(struct grouping *g) {
    size_t slice_of_item[PLAN_MAX_SIGNALS] = {0}, group_of_slice[PLAN_MAX_SIGNALS];
    size_t first_group = g->set->n_groups;
    choose_slices(g, slice_of_item);
    for (size_t slice = 0; slice < PLAN_MAX_SIGNALS; slice++)
        group_of_slice[slice] = NO_GROUP;

    for (size_t i = 0; i < g->plan->n_signals; i++) {
        if (!g->events[i])
            continue;
        size_t *group = &group_of_slice[slice_of_item[g->item_of[i]]];
        size_t wanted = *group == NO_GROUP ? g->set->n_groups : *group;
        if (add_to_group(g, i, wanted))
            *group = wanted;
    }
    for (size_t group = first_group; group < g->set->n_groups; group++)
        g->set->groups[group].rotates = g->set->n_groups - first_group > 1;
}

/* Orders each group's events so that Linux gives each a counter that can count it, and sets
 * exclude_guest. */
static void finish_groups(struct grouping *g) {
    struct group_set *set = g->set;
    for (size_t group = 0; group < set->n_groups; group++) {
        const struct plan_event *events[POOL_MAX_EVENTS];
        size_t order[POOL_MAX_EVENTS];
        size_t n = assignment_order(&g->counters->pool, g->grouped[group], order);
        for (size_t e = 0; e < n; e++)
            events[e] = &g->counters->events[order[e]];
        if (n == set->groups[group].n_events)
            group_set_reorder(set, g->plan->n_signals, group, events);
        set->groups[group].exclude_guest =
            set->groups[group].hardware && set->guests != GUESTS_COUNTED;
    }
}

void groups_make(struct plan *plan, size_t core_type, struct resolution *signals,
                 struct core_counters *counters, const struct plan_core_limits *limits,
                 const struct ratios *ratios) {
    struct grouping g = {plan, limits, &plan->core_types[core_type], signals, counters};
    g.counters->pool.max_events = g.limits->max_group_events;
    for (size_t i = 0; i < g.plan->n_signals; i++) {
        g.item_of[i] = i;
        if (!is_planned_on(&g.signals[i], ON_CORE))
            continue;
        g.events[i] = core_counters_add(g.counters, &g.signals[i]);
        if (!g.events[i])
            reject_as_too_many(&g.signals[i]);
    }

    group_base(&g);
    group_counterless(&g);
    for (size_t i = 0; i < g.plan->n_signals; i++)
        if (g.events[i] && !core_counters_fit_without_base(g.counters, g.events[i]))
            check_fits_alone(&g, i);
    join_compared(&g, ratios);
    group_rotating(&g);
    finish_groups(&g);
}
