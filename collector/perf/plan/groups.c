/* The groups of one kind of core: the steady ones, then those that take turns. */
#include <stdio.h>

#include "collector/perf/plan/draft.h"

#define NO_ITEM SIZE_MAX

struct grouping {
    const struct plan *plan;
    const struct plan_core_limits *limits;
    struct group_set *set;
    struct resolution *signals;
    struct core_counters counters;
    event_set events[PLAN_MAX_SIGNALS]; /* of each signal that is still to be placed */
    size_t item_of[PLAN_MAX_SIGNALS];   /* the first of the signals that it stays with */
    event_set placed[PLAN_MAX_GROUPS];  /* the events of each group on the core's counters */
};

static void reject_as_too_many(struct resolution *resolution) {
    resolution_reject(resolution, STATUS_UNSUPPORTED,
                      "a CPU can take %d events in %d groups; configure fewer signals",
                      PLAN_MAX_EVENTS, PLAN_MAX_GROUPS);
}

static bool place(struct grouping *g, size_t signal, size_t group) {
    struct resolution *res = &g->signals[signal];
    event_set events = TAKE(g->events[signal], 0);
    if (!group_set_add_signal(g->set, group, signal, res, res->terms)) {
        reject_as_too_many(res);
        return false;
    }
    g->placed[group] |= events;
    g->set->formulas[signal].may_be_misplaced = core_counters_may_misplace(&g->counters, events);
    return true;
}

static bool check_fits_alone(struct grouping *g, size_t signal) {
    const struct counter_pool *pool = &g->counters.pool;
    if (packing_fits(pool, g->events[signal], pool->limit))
        return true;
    char obstacle[128];
    core_counters_obstacle(&g->counters, g->events[signal], obstacle, sizeof(obstacle));
    resolution_reject(
        &g->signals[signal], STATUS_UNSUPPORTED,
        "it does not fit beside %s, which count all the time: %s",
        g->plan->signals[signal].id == SIGNAL_INSTRUCTIONS ? "cycles" : "cycles and instructions",
        obstacle);
    g->events[signal] = 0;
    return false;
}

static size_t find_unplaced(const struct grouping *g, enum signal_id id) {
    size_t signal = plan_find_signal(g->plan, id);
    return signal != PLAN_NO_SIGNAL && g->events[signal] ? signal : NO_ITEM;
}

static void place_steady(struct grouping *g) {
    for (enum signal_id id = SIGNAL_CYCLES; id <= SIGNAL_INSTRUCTIONS; id++) {
        size_t signal = find_unplaced(g, id);
        if (signal == NO_ITEM || !check_fits_alone(g, signal))
            continue;
        g->counters.pool.steady |= g->events[signal];
        place(g, signal, g->limits->split_base ? g->set->n_groups : 0);
    }
    /* Other names for the same events cost nothing. */
    for (size_t i = 0; i < g->plan->n_signals; i++) {
        if (!g->events[i] ||
            !core_counters_is_steady(&g->counters, g->plan->signals[i].id, g->events[i]))
            continue;
        const struct plan_group *first = &g->set->groups[0];
        if (g->set->n_groups == 1)
            place(g, i, 0);
        else if (g->signals[i].n_terms == 1)
            place(g, i, !plan_event_same(&first->events[0], &g->signals[i].terms[0].event));
    }
}

/* The kernel lets only events of one PMU share a group. */
static void place_per_cpu(struct grouping *g) {
    for (size_t i = 0; i < g->plan->n_signals; i++) {
        if (!is_planned_on(&g->signals[i], PLACE_PER_CPU))
            continue;
        size_t group = 0;
        while (group < g->set->n_groups &&
               g->set->groups[group].events[0].type != g->signals[i].terms[0].event.type)
            group++;
        place(g, i, group);
    }
}

static event_set item_events(const struct grouping *g, size_t item) {
    event_set events = 0;
    for (size_t i = 0; i < g->plan->n_signals; i++)
        events |= g->item_of[i] == item ? g->events[i] : 0;
    return events;
}

static void say_apart(struct grouping *g, size_t signal, size_t other, const char *obstacle) {
    struct formula *formula = &g->signals[signal].formula;
    if (!formula->caveat[0])
        snprintf(formula->caveat, sizeof(formula->caveat), "not counted at the same time as %s: %s",
                 g->plan->signals[other].name, obstacle);
}

static void say_crowded(struct grouping *g, size_t signal, event_set events) {
    struct formula *formula = &g->signals[signal].formula;
    char obstacle[128];
    size_t used = strlen(formula->caveat);
    core_counters_obstacle(&g->counters, events, obstacle, sizeof(obstacle));
    snprintf(formula->caveat + used, sizeof(formula->caveat) - used,
             "%sin its turn the kernel multiplexes it with cycles and instructions: %s",
             used ? "; " : "", obstacle);
}

static void join_pair(struct grouping *g, size_t a, size_t b, bool essential) {
    const struct counter_pool *pool = &g->counters.pool;
    size_t kept = MIN(g->item_of[a], g->item_of[b]), merged = MAX(g->item_of[a], g->item_of[b]);
    event_set first = item_events(g, kept), second = item_events(g, merged), both = first | second;
    bool grows = both != first && both != second;
    bool fits = packing_fits(pool, both, essential ? pool->limit : pool->preferred);
    /* Only the erratum's workaround is in the way, and it leaves room for the pair by itself. */
    fits |=
        essential && g->counters.halved && core_counters_fit_in_place_of_steady(&g->counters, both);
    bool allowed = !pool->max_events || (unsigned)__builtin_popcountll(both) <= pool->max_events;
    if (!grows || (fits && allowed)) {
        for (size_t i = 0; i < g->plan->n_signals; i++)
            g->item_of[i] = g->item_of[i] == merged ? kept : g->item_of[i];
    } else if (essential) {
        char obstacle[128] = "the kernel did not run so large a group";
        if (!fits)
            core_counters_obstacle(&g->counters, both, obstacle, sizeof(obstacle));
        say_apart(g, a, b, obstacle);
        say_apart(g, b, a, obstacle);
    }
}

/* A ratio is only as good as its signals' being counted at the same time. Earlier ratios win. */
static void join_compared(struct grouping *g, const struct ratios *ratios) {
    for (const struct ratio *ratio = ratios->items; ratio < ratios->items + ratios->n; ratio++) {
        size_t a = find_unplaced(g, ratio->numerator), b = find_unplaced(g, ratio->other);
        if (ratio->together != TOGETHER_NO && a != NO_ITEM && b != NO_ITEM)
            join_pair(g, a, b, ratio->together == TOGETHER_ESSENTIAL);
    }
}

/* Gives each item a turn. One that does not fit beside the steady events has a turn to itself. */
static void choose_turns(struct grouping *g, size_t turn_of_item[PLAN_MAX_SIGNALS]) {
    const struct counter_pool *pool = &g->counters.pool;
    event_set items[PLAN_MAX_SIGNALS];
    size_t firsts[PLAN_MAX_SIGNALS], turns[PLAN_MAX_SIGNALS], n_items = 0, last = PLAN_MAX_SIGNALS;
    for (size_t i = 0; i < g->plan->n_signals; i++) {
        event_set events = g->events[i] ? item_events(g, g->item_of[i]) : 0;
        bool crowded = events && !packing_fits(pool, events, pool->limit);
        if (crowded)
            say_crowded(g, i, events);
        if (!events || g->item_of[i] != i)
            continue;
        if (crowded) {
            turn_of_item[i] = --last;
            continue;
        }
        firsts[n_items] = i;
        items[n_items++] = events;
    }
    packing_solve(pool, items, n_items, turns);
    for (size_t item = 0; item < n_items; item++)
        turn_of_item[firsts[item]] = turns[item];
}

/* Groups come out in the order of their first signals, whatever order the search found them in. */
static void place_in_turns(struct grouping *g) {
    size_t turn_of_item[PLAN_MAX_SIGNALS] = {0}, group_of_turn[PLAN_MAX_SIGNALS];
    size_t first_group = g->set->n_groups;
    choose_turns(g, turn_of_item);
    for (size_t turn = 0; turn < PLAN_MAX_SIGNALS; turn++)
        group_of_turn[turn] = NO_ITEM;

    for (size_t i = 0; i < g->plan->n_signals; i++) {
        if (!g->events[i])
            continue;
        size_t *group = &group_of_turn[turn_of_item[g->item_of[i]]];
        size_t wanted = *group == NO_ITEM ? g->set->n_groups : *group;
        if (place(g, i, wanted))
            *group = wanted;
    }
    for (size_t group = first_group; group < g->set->n_groups; group++)
        g->set->groups[group].rotates = g->set->n_groups - first_group > 1;
}

void draft_group_core(struct draft *draft, size_t core_type) {
    struct draft_core *core = &draft->cores[core_type];
    struct grouping g = {draft->plan, &draft->limits->core_types[core_type],
                         &draft->plan->core_types[core_type], core->signals};
    core_counters_init(&g.counters, draft, core_type);
    g.counters.pool.max_events = g.limits->max_group_events;
    for (size_t i = 0; i < g.plan->n_signals; i++) {
        g.item_of[i] = i;
        if (!is_planned_on(&g.signals[i], PLACE_CORE))
            continue;
        g.events[i] = core_counters_add(&g.counters, &g.signals[i]);
        if (!g.events[i])
            reject_as_too_many(&g.signals[i]);
    }

    place_steady(&g);
    place_per_cpu(&g);
    for (size_t i = 0; i < g.plan->n_signals; i++)
        if (g.events[i] && !core_counters_fit_in_place_of_steady(&g.counters, g.events[i]))
            check_fits_alone(&g, i);
    join_compared(&g, draft->ratios);
    place_in_turns(&g);
    group_set_finish(g.set, g.plan->n_signals, &g.counters, g.placed);
}
