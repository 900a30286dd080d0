#include "collector/inspect/events.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "collector/plan/resolve.h"

#define NAME_COLUMNS 30

struct row {
    const char *name;
    int id; /* -1 for a custom signal */
    const struct resolver *resolver;
    struct resolution resolution;
    bool configured;
    const struct plan_source *source; /* the plan's if configured, else the resolution's */
    const char *group;                /* NULL without one */
};

typedef void (*row_fn)(const struct row *row, struct buffer *b);

static const char *group_name(const struct plan *plan, const struct plan_site *site,
                              size_t signal) {
    int group = site->sources[signal].group;
    return group < 0 ? NULL : plan->signals[site->groups[group].lead].name;
}

static void find_in_plan(const struct plan *plan, const struct plan_site *site, struct row *row) {
    row->source = &row->resolution.source;
    for (size_t i = 0; i < plan->n_signals; i++) {
        if (strcmp(plan->signals[i].name, row->name) != 0)
            continue;
        row->configured = true;
        row->source = &site->sources[i];
        row->group = group_name(plan, site, i);
        for (size_t u = 0; !row->group && u < plan->n_units; u++)
            row->group = group_name(plan, &plan->units[u], i);
    }
}

static int for_each_row(const struct survey *survey, const struct resolver *resolver,
                        const struct plan_site *site, row_fn fn, struct buffer *b) {
    const struct plan *plan = survey->plan;
    size_t n_custom = survey->config->n_custom;
    for (size_t i = 0; i < SIGNAL_COUNT + n_custom; i++) {
        struct row row = {.id = -1, .resolver = resolver};
        int r;
        if (i < SIGNAL_COUNT) {
            row.id = (int)i;
            row.name = signal_definitions[i].name;
            r = resolve_builtin(resolver, (enum signal_id)i, &row.resolution);
        } else {
            size_t custom = i - SIGNAL_COUNT;
            row.name = plan->signals[plan->n_signals - n_custom + custom].name;
            r = resolve_custom(resolver, survey->config->custom[custom].event, &row.resolution);
        }
        find_in_plan(plan, site, &row);
        if (r >= 0)
            fn(&row, b);
        resolution_done(&row.resolution);
        if (r < 0)
            return r;
    }
    return 0;
}

static const char *scope_name(enum signal_scope scope) {
    return scope == SCOPE_CPU ? "cpu" : scope == SCOPE_SOCKET ? "socket" : "cache";
}

/* A reason that only repeats the note, or the heading's lack of a PMU, is left out. */
static void table_row(const struct row *row, struct buffer *b) {
    const struct resolution *res = &row->resolution;
    const struct plan_source *source = row->source;
    char text[1400];
    if (row->id == SIGNAL_DRAM_READ_BYTES)
        buffer_puts(b, "\n  For each socket or shared cache:\n");
    if (row->id < 0 && res->scope == SCOPE_CPU)
        buffer_puts(b, "\n");
    buffer_printf(b, "%c %-*s %-12s", row->configured ? '*' : ' ', NAME_COLUMNS - 1, row->name,
                  fidelity_name(source->fidelity));
    snprintf(text, sizeof(text), "%s%s%s", source->event[0] ? source->event : "-",
             res->place == PLACE_SHARED && row->id >= 0 ? " on " : "",
             res->place == PLACE_SHARED && row->id >= 0 ? res->pmu : "");
    survey_append_wrapped(b, NAME_COLUMNS + 14, text);

    bool is_said = strcmp(source->reason, source->note) == 0 ||
                   (source->status == STATUS_NO_PMU && res->place == PLACE_CORE);
    const char *remarks[] = {source->fidelity == FIDELITY_DIRECT || row->id < 0 ? "" : source->note,
                             is_said && row->id >= 0 ? "" : source->reason, source->caveat};
    if (!row->resolver->known && row->id >= 0 && source->fidelity == FIDELITY_UNSUPPORTED)
        return;
    for (size_t i = 0; i < ARRAY_SIZE(remarks); i++)
        if (remarks[i][0]) {
            buffer_printf(b, "      %s", i > 0 ? "! " : "");
            survey_append_wrapped(b, i > 0 ? 8 : 6, remarks[i]);
        }
}

static void table_heading(const struct resolver *resolver, struct buffer *b) {
    const struct host *host = resolver->host;
    const struct host_core_type *type = resolver->type;
    char text[512];
    snprintf(text, sizeof(text), "%s: %s (%s), PMU %s", resolver->microarch,
             resolver->known ? resolver->known->title : "not in the catalog",
             type->id[0] ? type->id : "unidentified", type->pmu ? type->pmu->name : "none");
    survey_append_wrapped(b, 0, text);
    if (!type->pmu) {
        struct resolution missing = {0};
        resolve_reject_no_pmu(resolver, &missing);
        snprintf(text, sizeof(text), "No signal of the core's can be counted here: %s.",
                 missing.source.reason);
    } else {
        snprintf(text, sizeof(text), "%s SMT %s and the NMI watchdog %s.%s",
                 host->imagined ? "Planned as if with" : "Planned with", host->smt ? "on" : "off",
                 host->nmi_watchdog ? "on" : "off",
                 resolver->known
                     ? ""
                     : " Of the generic events only cycles and instructions have a sure "
                       "meaning; count others as custom signals (see --native).");
    }
    survey_append_wrapped(b, 0, text);
    buffer_printf(b, "\n  %-*s %-12s%s\n", NAME_COLUMNS - 1, "SIGNAL (* configured)", "FIDELITY",
                  "EVENTS");
}

/* Appends the names of a group's signals, each by `append`. */
static void list_group(const struct plan *plan, const struct plan_site *site, size_t group,
                       void (*append)(struct buffer *b, const char *text), struct buffer *b) {
    const char *separator = "";
    for (size_t i = 0; i < plan->n_signals; i++)
        if (site->sources[i].group == (int)group) {
            buffer_puts(b, TAKE(separator, ", "));
            append(b, plan->signals[i].name);
        }
}

static void table_groups(const struct plan *plan, const struct plan_site *site, struct buffer *b) {
    size_t n_rotating = 0, turn = 0;
    for (size_t g = 0; g < site->n_groups; g++)
        n_rotating += site->groups[g].rotates;
    for (size_t g = 0; g < site->n_groups; g++) {
        _cleanup_(buffer_done) struct buffer names = {0};
        char when[32] = "always";
        if (site->groups[g].rotates)
            snprintf(when, sizeof(when), "turn %zu of %zu", ++turn, n_rotating);
        list_group(plan, site, g, buffer_puts, &names);
        b->failed |= names.failed;
        buffer_printf(b, "  %-16s", when);
        survey_append_wrapped(b, 18, names.data ?: "");
    }
}

static void table_units(const struct plan *plan, struct buffer *b) {
    const char *heading = "\nGroups on shared PMUs:\n";
    for (const struct plan_site *u = plan->units; u < plan->units + plan->n_units; u++)
        for (size_t g = 0; g < u->n_groups; g++) {
            buffer_printf(b, "%s  %s on CPU %d, socket %d", TAKE(heading, ""), u->pmu,
                          cpuset_next(&u->cpus, 0), u->socket);
            if (u->scope == SCOPE_CACHE)
                buffer_printf(b, ", cache %d", u->cache);
            buffer_puts(b, ": ");
            list_group(plan, u, g, buffer_puts, b);
            buffer_puts(b, "\n");
        }
}

int events_format_table(const struct survey *survey, struct buffer *b) {
    for (size_t i = 0; i < survey->plan->n_core_types; i++) {
        const struct plan_site *site = &survey->plan->core_types[i];
        struct resolver resolver;
        int r = resolver_init(&resolver, survey->kernel, survey->host, survey->catalog, i);
        if (r < 0)
            return r;
        buffer_puts(b, i ? "\n" : "");
        table_heading(&resolver, b);
        r = for_each_row(survey, &resolver, site, table_row, b);
        if (r < 0)
            return r;
        buffer_puts(b, "\nGroups on each CPU:\n");
        table_groups(survey->plan, site, b);
    }
    table_units(survey->plan, b);
    return 0;
}

static void json_text(struct buffer *b, const char *key, const char *text) {
    buffer_printf(b, ", \"%s\": ", key);
    if (text)
        text_append_json(b, text);
    else
        buffer_puts(b, "null");
}

/* Without the PMU's files in sysfs, a shared event has its terms but no numbers. */
static void json_event(const struct row *row, size_t index, struct buffer *b) {
    const struct resolution *res = &row->resolution;
    const struct resolved_term *term = &res->terms[index];
    buffer_printf(b, "%s{\"name\": ", index ? ", " : "");
    text_append_json(b, term->event.name);
    if (res->place == PLACE_SHARED && res->n_instances == 0)
        buffer_puts(b, ", \"config\": null, \"config1\": null");
    else
        buffer_printf(b, ", \"config\": \"0x%" PRIx64 "\", \"config1\": \"0x%" PRIx64 "\"",
                      term->event.config, term->event.config1);
    buffer_printf(b, ", \"factor\": %.17g", term->factor);
    if (res->place == PLACE_SHARED && row->id >= 0)
        json_text(b, "terms", row->resolver->known->entries[row->id].events[index].terms);
    buffer_puts(b, "}");
}

static void json_row(const struct row *row, struct buffer *b) {
    const struct resolution *res = &row->resolution;
    const struct plan_source *source = row->source;
    buffer_printf(b, "%s\n    {\"name\": \"%s\"", row->id == 0 ? "" : ",", row->name);
    json_text(b, "fidelity", fidelity_name(source->fidelity));
    json_text(b, "note", source->note);
    buffer_puts(b, ", \"events\": [");
    for (size_t i = 0; i < res->n_terms; i++)
        json_event(row, i, b);
    buffer_printf(b, "], \"configured\": %s", row->configured ? "true" : "false");
    json_text(b, "scope", scope_name(res->scope));
    json_text(b, "pmu", res->pmu[0] ? res->pmu : NULL);
    json_text(b, "group", row->group);
    json_text(b, "status", signal_status_name(source->status));
    json_text(b, "reason", source->reason);
    json_text(b, "caveat", source->caveat);
    buffer_puts(b, "}");
}

static void json_groups(const struct plan *plan, const struct plan_site *site, struct buffer *b) {
    buffer_puts(b, "\"groups\": [");
    for (size_t g = 0; g < site->n_groups; g++) {
        buffer_puts(b, g ? ", [" : "[");
        list_group(plan, site, g, text_append_json, b);
        buffer_puts(b, "]");
    }
    buffer_puts(b, "]");
}

static void json_units(const struct plan *plan, struct buffer *b) {
    for (const struct plan_site *u = plan->units; u < plan->units + plan->n_units; u++) {
        buffer_printf(b, "%s\n  {\"pmu\": ", u == plan->units ? "" : ",");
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
        const struct plan_site *site = &survey->plan->core_types[i];
        struct resolver resolver;
        int r = resolver_init(&resolver, survey->kernel, survey->host, survey->catalog, i);
        if (r < 0)
            return r;
        buffer_printf(b, "%s\n  {\"pmu\": ", i ? "," : "");
        text_append_json(b, site->pmu);
        json_text(b, "microarch", site->microarch);
        buffer_puts(b, ", \"signals\": [");
        r = for_each_row(survey, &resolver, site, json_row, b);
        if (r < 0)
            return r;
        buffer_puts(b, "],\n   ");
        json_groups(survey->plan, site, b);
        buffer_puts(b, ",\n   \"rotates\": [");
        for (size_t g = 0; g < site->n_groups; g++)
            buffer_printf(b, "%s%s", g ? ", " : "", site->groups[g].rotates ? "true" : "false");
        buffer_puts(b, "]}");
    }
    buffer_puts(b, "],\n \"units\": [");
    json_units(survey->plan, b);
    buffer_puts(b, "]}\n");
    return 0;
}
