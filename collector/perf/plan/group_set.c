#include <errno.h>
#include <stdio.h>

#include "collector/perf/plan/draft.h"

int group_set_init(struct group_set *set, size_t n_signals, size_t max_groups) {
    set->formulas = calloc(n_signals + 1, sizeof(*set->formulas));
    set->groups = calloc(max_groups + 1, sizeof(*set->groups));
    if (!set->formulas || !set->groups)
        return -ENOMEM;
    for (size_t i = 0; i < n_signals; i++) {
        set->formulas[i].status = STATUS_UNSUPPORTED;
        set->formulas[i].note = "";
        set->formulas[i].group = -1;
    }
    return 0;
}

void group_set_done(struct group_set *set) {
    free(set->formulas);
    free(set->groups);
}

bool plan_event_same(const struct plan_event *a, const struct plan_event *b) {
    return a->type == b->type && a->config == b->config && a->config1 == b->config1 &&
           a->config2 == b->config2 && a->exclude_user == b->exclude_user &&
           a->exclude_kernel == b->exclude_kernel;
}

/* Field by field, so that padding and the name's tail stay zero. */
static void copy_event(struct plan_event *to, const struct plan_event *from) {
    memcpy(to->name, from->name, strlen(from->name));
    to->type = from->type;
    to->config = from->config;
    to->config1 = from->config1;
    to->config2 = from->config2;
    to->exclude_user = from->exclude_user;
    to->exclude_kernel = from->exclude_kernel;
}

static size_t find_event(const struct plan_group *group, const struct plan_event *event) {
    size_t i = 0;
    while (i < group->n_events && !plan_event_same(&group->events[i], event))
        i++;
    return i;
}

bool group_set_add_signal(struct group_set *set, size_t group, size_t signal,
                          const struct resolution *resolution, const struct resolved_term *terms) {
    struct plan_group *g = &set->groups[group];
    size_t added = 0, in_set = 0;
    for (size_t i = 0; i < resolution->n_terms; i++)
        added += find_event(g, &terms[i].event) == g->n_events;
    for (size_t i = 0; i < set->n_groups; i++)
        in_set += set->groups[i].n_events;
    if (group >= PLAN_MAX_GROUPS || g->n_events + added > PLAN_MAX_GROUP_EVENTS ||
        in_set + added > PLAN_MAX_EVENTS)
        return false;

    g->lead = group == set->n_groups ? signal : MIN(g->lead, signal);
    g->hardware = resolution->place != PLACE_PER_CPU;
    set->n_groups = MAX(set->n_groups, group + 1);
    struct formula *formula = &set->formulas[signal];
    *formula = resolution->formula;
    formula->group = (int)group;
    formula->n_terms = resolution->n_terms;
    for (size_t i = 0; i < resolution->n_terms; i++) {
        formula->terms[i].event = find_event(g, &terms[i].event);
        formula->terms[i].factor = terms[i].factor;
        if (formula->terms[i].event == g->n_events)
            copy_event(&g->events[g->n_events++], &terms[i].event);
    }
    return true;
}

/* `events` are the group's own, in their new order. */
static void reorder_group(struct group_set *set, size_t n_signals, size_t group,
                          const struct plan_event *const *events) {
    struct plan_group *g = &set->groups[group];
    const struct plan_group old = *g;
    memset(g->events, 0, sizeof(g->events));
    for (size_t e = 0; e < g->n_events; e++)
        copy_event(&g->events[e], &old.events[find_event(&old, events[e])]);
    for (struct formula *s = set->formulas; s < set->formulas + n_signals; s++)
        for (size_t t = 0; s->group == (int)group && t < s->n_terms; t++)
            s->terms[t].event = find_event(g, &old.events[s->terms[t].event]);
}

void group_set_finish(struct group_set *set, size_t n_signals, const struct core_counters *counters,
                      const event_set *groups) {
    for (size_t g = 0; g < set->n_groups; g++) {
        const struct plan_event *events[PACKING_MAX_EVENTS];
        size_t order[PACKING_MAX_EVENTS], n = packing_order(&counters->pool, groups[g], order);
        for (size_t e = 0; e < n; e++)
            events[e] = &counters->events[order[e]];
        if (n == set->groups[g].n_events)
            reorder_group(set, n_signals, g, events);
        set->groups[g].exclude_guest = set->groups[g].hardware && set->guests != GUESTS_COUNTED;
    }
    for (struct formula *s = set->formulas; s < set->formulas + n_signals; s++)
        if (s->may_be_misplaced && set->has_generic_driver && !s->caveat[0])
            snprintf(s->caveat, sizeof(s->caveat), PLAN_GENERIC_DRIVER_WARNING);
}
