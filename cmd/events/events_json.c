/* `memstall events --json`. Scripts depend on its keys: add to them, and change none. */
#include <inttypes.h>

#include "cmd/events/events.h"
#include "cmd/events/rows.h"
#include "cmd/survey/json_output.h"

static json_t *pack_event(const struct resolved_term *term) {
    return json_pack("{so so so so}", "name", json_output_text(term->event.name), "config",
                     json_sprintf("0x%" PRIx64, term->event.config), "config1",
                     json_sprintf("0x%" PRIx64, term->event.config1), "factor",
                     json_output_number(term->factor));
}

static json_t *pack_signal(const struct signal_row *row) {
    const struct resolution *res = &row->resolution;
    const struct formula *formula = row->formula;
    json_t *events = json_array();
    for (size_t i = 0; i < res->n_terms; i++)
        events = json_output_push(events, pack_event(&res->terms[i]));
    /* clang-format off */
    return json_pack("{ss ss so so sb ss so ss? ss so so}",
                     "name", row->name,
                     "fidelity", fidelity_name(formula->fidelity),
                     "note", json_output_text(formula->note),
                     "events", events,
                     "configured", row->configured,
                     "scope", scope_names[res->scope],
                     "pmu", json_output_text(res->pmu[0] ? res->pmu : NULL),
                     "group", row->group,
                     "status", signal_status_name(formula->status),
                     "reason", json_output_text(formula->reason),
                     "caveat", json_output_text(formula->caveat));
    /* clang-format on */
}

static json_t *pack_groups(const struct plan *plan, const struct group_set *set) {
    json_t *groups = json_array();
    for (size_t g = 0; g < set->n_groups; g++) {
        json_t *names = json_array();
        for (size_t i = 0; i < plan->n_signals; i++)
            if (set->formulas[i].group == (int)g)
                names = json_output_push(names, json_string(plan->signals[i].name));
        groups = json_output_push(groups, names);
    }
    return groups;
}

static json_t *pack_core_type(const struct plan *plan, const struct signal_rows *rows) {
    const struct group_set *set = rows->set;
    json_t *signals = json_array(), *rotates = json_array();
    for (size_t i = 0; i < rows->n; i++)
        signals = json_output_push(signals, pack_signal(&rows->at[i]));
    for (size_t g = 0; g < set->n_groups; g++)
        rotates = json_output_push(rotates, json_boolean(set->groups[g].rotates));
    return json_pack("{so so so so so}", "pmu", json_output_text(set->pmu), "microarch",
                     json_output_text(set->microarch), "signals", signals, "groups",
                     pack_groups(plan, set), "rotates", rotates);
}

static json_t *pack_uncore(const struct plan *plan, const struct group_set *set) {
    json_t *pmu = json_output_text(set->pmu), *groups = pack_groups(plan, set);
    int cpu = cpuset_next(&set->cpus, 0);
    if (set->scope == SCOPE_CACHE)
        return json_pack("{so si si si so}", "pmu", pmu, "cpu", cpu, "socket", set->socket, "cache",
                         set->cache, "groups", groups);
    return json_pack("{so si si so}", "pmu", pmu, "cpu", cpu, "socket", set->socket, "groups",
                     groups);
}

int events_format_json(const struct survey *survey, struct buffer *b) {
    const struct plan *plan = survey->plan;
    json_t *core_types = json_array(), *uncore = json_array();
    int r = 0;
    for (size_t i = 0; r >= 0 && i < plan->n_core_types; i++) {
        _cleanup_(rows_freep) struct signal_rows *rows = NULL;
        r = rows_new(survey, i, &rows);
        core_types = json_output_push(core_types, r < 0 ? NULL : pack_core_type(plan, rows));
    }
    for (size_t i = 0; i < plan->n_uncore; i++)
        uncore = json_output_push(uncore, pack_uncore(plan, &plan->uncore[i]));
    json_output_append(b, json_pack("{so so}", "pmus", core_types, "units", uncore), 0);
    return r;
}
