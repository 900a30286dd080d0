/* Searching the events that a custom signal can name. */
#include <fnmatch.h>
#include <stdio.h>

#include "base/text.h"
#include "cmd/events/events.h"
#include "cmd/survey/json_output.h"
#include "cmd/survey/prose.h"
#include "collector/perf/plan/event_syntax.h"
#include "collector/perf/plan/libpfm.h"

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

static void show(struct event_search *l, const char *source, const char *name,
                 const char *description) {
    if (!matches(l->pattern, name, description))
        return;
    l->n_found++;
    if (l->json) {
        l->events = json_output_push(
            l->events, json_pack("{so ss so}", "event", json_output_text(name), "source", source,
                                 "description", json_output_text(description)));
        return;
    }
    if (strcmp(l->heading, source) != 0)
        buffer_printf(l->b, "%sFrom %s:\n", l->heading[0] ? "\n" : "", source);
    snprintf(l->heading, sizeof(l->heading), "%s", source);
    buffer_puts(l->b, "  ");
    text_append_printable(l->b, name);
    buffer_puts(l->b, "\n      ");
    prose_wrap(l->b, 6, description);
}

static int show_sysfs_event(void *context, const char *name, const char *terms) {
    struct event_search *l = context;
    char event[EVENT_MAX_TEXT + 1];
    snprintf(event, sizeof(event), "%s/%s/", l->family, name);
    show(l, "sysfs", event, terms);
    return 0;
}

static void show_libpfm_event(void *context, const char *table, const char *name,
                              const char *description) {
    char source[64];
    snprintf(source, sizeof(source), "libpfm4 (%s)", table);
    show(context, source, name, description);
}

/* A PMU's instances have the same events, so only the first is listed. */
static int list_sysfs(const struct survey *survey, struct event_search *l) {
    const struct host *host = survey->host;
    for (const struct host_pmu *pmu = host->pmus; pmu < host->pmus + host->n_pmus; pmu++) {
        char family[sizeof(l->family)];
        host_pmu_family(pmu->name, family);
        if (strcmp(family, l->family) == 0)
            continue;
        memcpy(l->family, family, sizeof(family));
        int r = host_pmu_list_events(survey->kernel, pmu, show_sysfs_event, l);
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

static void list_catalog(const struct catalog_core *core, struct event_search *l) {
    char source[64], description[96];
    snprintf(source, sizeof(source), "the catalog (%s)", core->microarch);
    for (size_t id = 0; id < SIGNAL_COUNT; id++)
        for (size_t i = 0; i < core->entries[id].n_events; i++) {
            const struct catalog_event *event = &core->entries[id].events[i];
            snprintf(description, sizeof(description), "Used for %s.", signal_definitions[id].name);
            if (!event->terms && is_first_use(core, event))
                show(l, source, event->name, description);
        }
}

int events_format_native(const struct survey *survey, const char *pattern, bool json,
                         struct buffer *b) {
    struct event_search l = {pattern ?: "", json, b, json ? json_array() : NULL};
    int r = list_sysfs(survey, &l);
    for (size_t i = 0; r >= 0 && i < survey->host->n_core_types; i++) {
        struct resolver resolver;
        r = resolver_init(&resolver, survey->kernel, survey->host, survey->catalog, i);
        if (resolver.known)
            list_catalog(resolver.known, &l);
        libpfm_list(&resolver, show_libpfm_event, &l);
    }
    if (!survey->host->imagined)
        libpfm_list(NULL, show_libpfm_event, &l);
    if (json)
        json_output_append(b, json_pack("{so}", "events", l.events));
    return r < 0 ? r : l.n_found;
}
