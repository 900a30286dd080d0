#include "collector/perf/plan/group_set.h"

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

size_t group_count_missing(const struct plan_group *group, const struct resolved_term *terms,
                           size_t n_terms) {
    size_t n = 0;
    for (size_t i = 0; i < n_terms; i++)
        n += find_event(group, &terms[i].event) == group->n_events;
    return n;
}

bool group_set_add_signal(struct group_set *set, size_t group, size_t signal,
                          const struct resolution *resolution, const struct resolved_term *terms) {
    struct plan_group *g = &set->groups[group];
    size_t added = group_count_missing(g, terms, resolution->n_terms), in_set = 0;
    for (size_t i = 0; i < set->n_groups; i++)
        in_set += set->groups[i].n_events;
    if (group >= PLAN_MAX_GROUPS || g->n_events + added > PLAN_MAX_GROUP_EVENTS ||
        in_set + added > PLAN_MAX_EVENTS)
        return false;

    g->lead = group == set->n_groups ? signal : MIN(g->lead, signal);
    g->hardware = resolution->counted_on != ON_EACH_CPU;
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

void group_set_reorder(struct group_set *set, size_t n_signals, size_t group,
                       const struct plan_event *const *events) {
    struct plan_group *g = &set->groups[group];
    const struct plan_group old = *g;
    memset(g->events, 0, sizeof(g->events));
    for (size_t e = 0; e < g->n_events; e++)
        copy_event(&g->events[e], &old.events[find_event(&old, events[e])]);
    for (struct formula *f = set->formulas; f < set->formulas + n_signals; f++)
        for (size_t t = 0; f->group == (int)group && t < f->n_terms; t++)
            f->terms[t].event = find_event(g, &old.events[f->terms[t].event]);
}
