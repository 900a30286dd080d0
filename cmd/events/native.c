/* Searching the events that a custom signal can name. */
#include <fnmatch.h>

#include "base/log.h"
#include "base/text.h"
#include "cmd/events/events.h"
#include "cmd/survey/json_output.h"
#include "cmd/survey/prose.h"
#include "collector/perf/plan/event_terms.h"
#include "collector/perf/plan/libpfm.h"
#include "collector/perf/plan/resolve_table.h"

struct event_search {
    const char *pattern;
    bool json;
    struct buffer *b;
    json_t *events; /* with `json`; NULL once memory has run out */
    int n_found;
    char family[64];   /* of the PMU being listed */
    char heading[128]; /* where the last event shown came from */
};

static bool matches(const char *pattern, const char *name, const char *description) {
    if (strpbrk(pattern, "*?["))
        return fnmatch(pattern, name, FNM_CASEFOLD) == 0;
    /* Vendors write a dot where libpfm4 writes a colon. */
    char glob[EVENT_MAX_TEXT + 3];
    snprintf(glob, sizeof(glob), "*%.*s*", EVENT_MAX_TEXT, pattern);
    for (char *c = glob; (c = strpbrk(c, ".:"));)
        *c = '?';
    return fnmatch(glob, name, FNM_CASEFOLD | FNM_NOESCAPE) == 0 ||
           strcasestr(description, pattern);
}

static void show(struct event_search *search, const char *origin, const char *name,
                 const char *description) {
    if (!matches(search->pattern, name, description))
        return;
    search->n_found++;
    if (search->json) {
        search->events = json_output_push(
            search->events, json_pack("{so ss so}", "event", json_output_text(name), "source",
                                      origin, "description", json_output_text(description)));
        return;
    }
    if (strcmp(search->heading, origin) != 0)
        buffer_printf(search->b, "%sFrom %s:\n", search->heading[0] ? "\n" : "", origin);
    snprintf(search->heading, sizeof(search->heading), "%s", origin);
    buffer_puts(search->b, "  ");
    text_append_printable(search->b, name);
    buffer_puts(search->b, "\n      ");
    prose_wrap(search->b, 6, description);
}

static int show_sysfs_event(void *context, const char *name, const char *terms) {
    struct event_search *search = context;
    char event[EVENT_MAX_TEXT + 1];
    snprintf(event, sizeof(event), "%s/%s/", search->family, name);
    show(search, "sysfs", event, terms);
    return 0;
}

static void show_libpfm_event(void *context, const char *table, const char *name,
                              const char *description) {
    char origin[64];
    snprintf(origin, sizeof(origin), "libpfm4 (%s)", table);
    show(context, origin, name, description);
}

/* A PMU's instances have the same events, so only the first is listed. */
static int list_sysfs(const struct survey *survey, struct event_search *search) {
    const struct host *host = survey->host;
    for (const struct host_pmu *pmu = host->pmus; pmu < host->pmus + host->n_pmus; pmu++) {
        char family[sizeof(search->family)];
        host_pmu_family(pmu->name, family);
        if (strcmp(family, search->family) == 0)
            continue;
        memcpy(search->family, family, sizeof(family));
        int r = host_pmu_list_events(survey->kernel, pmu, show_sysfs_event, search);
        if (r < 0)
            return r;
    }
    return 0;
}

static bool is_first_use(const struct catalog_core *core, const struct catalog_event *event) {
    for (size_t id = 0; id < SIGNAL_COUNT; id++)
        for (size_t i = 0; i < core->entries[id].n_events; i++)
            if (strcmp(core->entries[id].events[i].name, event->name) == 0)
                return &core->entries[id].events[i] == event;
    return false;
}

static void list_catalog(const struct catalog_core *core, struct event_search *search) {
    char origin[64], description[96];
    snprintf(origin, sizeof(origin), "the catalog (%s)", core->microarch);
    for (size_t id = 0; id < SIGNAL_COUNT; id++)
        for (size_t i = 0; i < core->entries[id].n_events; i++) {
            const struct catalog_event *event = &core->entries[id].events[i];
            snprintf(description, sizeof(description), "Used for %s.", signal_definitions[id].name);
            if (!event->terms && is_first_use(core, event))
                show(search, origin, event->name, description);
        }
}

/* A hybrid's core types have the same uncore events, so only the first lists those. */
static void list_table(const struct resolver *resolver, struct event_search *search) {
    const struct event_table *table = resolver_table(resolver);
    char origin[64];
    snprintf(origin, sizeof(origin), "event_tables (%s)", resolver->microarch);
    if (table && table->n_events == 0)
        log_warning("event_tables: %s", table->problem.text);
    for (size_t i = 0; table && i < table->n_events; i++) {
        const struct table_event *event = &table->events[i];
        if (!event->obstacle[0] && (!event->pmu[0] || resolver->type == resolver->host->core_types))
            show(search, origin, event->name, event->description);
    }
}

int events_format_native(const struct survey *survey, const char *pattern, bool json,
                         struct buffer *b) {
    struct event_search search = {pattern ?: "", json, b, json ? json_array() : NULL};
    int r = list_sysfs(survey, &search);
    for (size_t i = 0; r >= 0 && i < survey->host->n_core_types; i++) {
        struct resolver resolver;
        r = resolver_init(&resolver, survey->kernel, survey->host, survey->catalog, i);
        if (resolver.known)
            list_catalog(resolver.known, &search);
        resolver.tables = survey->config->event_tables;
        list_table(&resolver, &search);
        libpfm_list(&resolver, show_libpfm_event, &search);
    }
    if (!survey->host->imagined)
        libpfm_list(NULL, show_libpfm_event, &search);
    if (json)
        json_output_append(b, json_pack("{so}", "events", search.events), 0);
    return r < 0 ? r : search.n_found;
}
