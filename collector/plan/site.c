#include <errno.h>

#include "collector/plan/draft.h"

int site_init(struct plan_site *site, size_t n_signals, size_t max_groups) {
    site->sources = calloc(n_signals + 1, sizeof(*site->sources));
    site->groups = calloc(max_groups + 1, sizeof(*site->groups));
    if (!site->sources || !site->groups)
        return -ENOMEM;
    for (size_t i = 0; i < n_signals; i++) {
        site->sources[i].status = STATUS_UNSUPPORTED;
        site->sources[i].note = "";
        site->sources[i].group = -1;
    }
    return 0;
}

void site_done(struct plan_site *site) {
    free(site->sources);
    free(site->groups);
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

bool site_add_signal(struct plan_site *site, size_t group, size_t signal,
                     const struct resolution *resolution, const struct resolved_term *terms) {
    struct plan_group *g = &site->groups[group];
    size_t added = 0, in_site = 0;
    for (size_t i = 0; i < resolution->n_terms; i++)
        added += find_event(g, &terms[i].event) == g->n_events;
    for (size_t i = 0; i < site->n_groups; i++)
        in_site += site->groups[i].n_events;
    if (group >= HOOK_MAX_GROUPS || g->n_events + added > PLAN_MAX_GROUP_EVENTS ||
        in_site + added > HOOK_MAX_EVENTS)
        return false;

    g->lead = group == site->n_groups ? signal : MIN(g->lead, signal);
    g->hardware = resolution->place != PLACE_PER_CPU;
    site->n_groups = MAX(site->n_groups, group + 1);
    struct plan_source *source = &site->sources[signal];
    *source = resolution->source;
    source->group = (int)group;
    source->n_terms = resolution->n_terms;
    for (size_t i = 0; i < resolution->n_terms; i++) {
        source->terms[i].event = find_event(g, &terms[i].event);
        source->terms[i].factor = terms[i].factor;
        if (source->terms[i].event == g->n_events)
            copy_event(&g->events[g->n_events++], &terms[i].event);
    }
    return true;
}
