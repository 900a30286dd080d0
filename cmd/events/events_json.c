/* `memstall events --json`. Scripts depend on its keys: add to them, and change none. */
#include <inttypes.h>

#include "base/text.h"
#include "cmd/events/events.h"
#include "cmd/events/rows.h"

static const char *scope_name(enum signal_scope scope) {
    return scope == SCOPE_CPU ? "cpu" : scope == SCOPE_SOCKET ? "socket" : "cache";
}

static void json_text(struct buffer *b, const char *key, const char *text) {
    buffer_printf(b, ", \"%s\": ", key);
    if (text)
        text_append_json(b, text);
    else
        buffer_puts(b, "null");
}

static void json_event(const struct resolved_term *term, struct buffer *b) {
    buffer_puts(b, "{\"name\": ");
    text_append_json(b, term->event.name);
    buffer_printf(
        b, ", \"config\": \"0x%" PRIx64 "\", \"config1\": \"0x%" PRIx64 "\", \"factor\": %.17g}",
        term->event.config, term->event.config1, term->factor);
}

static void json_row(const struct row *row, struct buffer *b) {
    const struct resolution *res = &row->resolution;
    const struct formula *formula = row->formula;
    buffer_printf(b, "%s\n    {\"name\": \"%s\"", row->id == 0 ? "" : ",", row->name);
    json_text(b, "fidelity", fidelity_name(formula->fidelity));
    json_text(b, "note", formula->note);
    buffer_puts(b, ", \"events\": [");
    for (size_t i = 0; i < res->n_terms; i++) {
        buffer_puts(b, i ? ", " : "");
        json_event(&res->terms[i], b);
    }
    buffer_printf(b, "], \"configured\": %s", row->configured ? "true" : "false");
    json_text(b, "scope", scope_name(res->scope));
    json_text(b, "pmu", res->pmu[0] ? res->pmu : NULL);
    json_text(b, "group", row->group);
    json_text(b, "status", signal_status_name(formula->status));
    json_text(b, "reason", formula->reason);
    json_text(b, "caveat", formula->caveat);
    buffer_puts(b, "}");
}

static void json_groups(const struct plan *plan, const struct group_set *set, struct buffer *b) {
    buffer_puts(b, "\"groups\": [");
    for (size_t g = 0; g < set->n_groups; g++) {
        buffer_puts(b, g ? ", [" : "[");
        rows_list_group(plan, set, g, text_append_json, b);
        buffer_puts(b, "]");
    }
    buffer_puts(b, "]");
}

static void json_units(const struct plan *plan, struct buffer *b) {
    for (const struct group_set *u = plan->uncore; u < plan->uncore + plan->n_uncore; u++) {
        buffer_printf(b, "%s\n  {\"pmu\": ", u == plan->uncore ? "" : ",");
        text_append_json(b, u->pmu);
        buffer_printf(b, ", \"cpu\": %d, \"socket\": %d, ", cpuset_next(&u->cpus, 0), u->socket);
        if (u->scope == SCOPE_CACHE)
            buffer_printf(b, "\"cache\": %d, ", u->cache);
        json_groups(plan, u, b);
        buffer_puts(b, "}");
    }
}

int events_format_json(const struct survey *survey, struct buffer *b) {
    buffer_puts(b, "{\"pmus\": [");
    for (size_t i = 0; i < survey->plan->n_core_types; i++) {
        const struct group_set *set = &survey->plan->core_types[i];
        _cleanup_(rows_freep) struct rows *rows = NULL;
        int r = rows_new(survey, i, &rows);
        if (r < 0)
            return r;
        buffer_printf(b, "%s\n  {\"pmu\": ", i ? "," : "");
        text_append_json(b, set->pmu);
        json_text(b, "microarch", set->microarch);
        buffer_puts(b, ", \"signals\": [");
        for (size_t row = 0; row < rows->n; row++)
            json_row(&rows->at[row], b);
        buffer_puts(b, "],\n   ");
        json_groups(survey->plan, set, b);
        buffer_puts(b, ",\n   \"rotates\": [");
        for (size_t g = 0; g < set->n_groups; g++)
            buffer_printf(b, "%s%s", g ? ", " : "", set->groups[g].rotates ? "true" : "false");
        buffer_puts(b, "]}");
    }
    buffer_puts(b, "],\n \"units\": [");
    json_units(survey->plan, b);
    buffer_puts(b, "]}\n");
    return 0;
}
