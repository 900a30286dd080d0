#include "collector/perf/plan/resolve_name.h"

#include "collector/perf/plan/encode.h"
#include "collector/perf/plan/generic_events.h"
#include "collector/perf/plan/libpfm.h"
#include "collector/perf/plan/resolve_catalog.h"
#include "collector/perf/plan/resolve_table.h"

/* Each of these resolves a name without modifiers, or gives -ENOENT. */
typedef int (*name_finder)(struct custom_event *c, const char *name);

/* One of our signals, as in l3_misses:u, which means the same on every CPU. */
static int find_signal(struct custom_event *c, const char *name) {
    int id = signal_find(name);
    if (id < 0 || signal_definitions[id].scope != SCOPE_CPU)
        return -ENOENT;
    c->is_signal = true;
    return resolve_builtin(c->resolver, (enum signal_id)id, c->res);
}

static int find_generic(struct custom_event *c, const char *name) {
    int r = generic_event_find(name, custom_event_only(c), &c->problem);
    return r < 0 ? r : custom_event_place(c);
}

/* The catalog's events go by their vendors' names too, also on CPUs that libpfm4 does not know. */
static int find_in_catalog(struct custom_event *c, const char *name) {
    const struct catalog_core *known = c->resolver->known;
    for (size_t id = 0; known && id < SIGNAL_COUNT; id++)
        for (size_t i = 0; i < known->entries[id].n_events; i++) {
            const struct catalog_event *event = &known->entries[id].events[i];
            if (event->terms || !event_names_equal(name, event->name))
                continue;
            struct catalog_entry entry = {FIDELITY_DIRECT, CUSTOM_NOTE, {*event}, 1};
            resolve_entry(c->resolver, &entry, c->res);
            custom_event_only(c);
            return 0;
        }
    return -ENOENT;
}

static int find_in_table(struct custom_event *c, const char *name) {
    return resolve_table_name(c, name, NULL, NULL);
}

/* An Arm PMU lists the architecture's events, also on cores that libpfm4 does not know. */
static int find_in_sysfs(struct custom_event *c, const char *name) {
    const struct host_pmu *pmu = c->resolver->type->pmu;
    if (!pmu || !host_core_is_arm(c->resolver->type) || !event_name_is_made_of(name, EVENT_WORD))
        return -ENOENT;
    int r = encode_lists_event(c->resolver->kernel, pmu, name);
    if (r <= 0)
        return r ?: -ENOENT;
    struct plan_event *event = custom_event_only(c);
    return encode_terms(c->resolver->kernel, pmu, name, event, &c->res->terms[0].factor,
                        &c->problem);
}

static int modify(struct custom_event *c, const char *text, bool e_is_edge) {
    struct event_modifiers modifiers;
    if (event_modifiers_parse(text, &modifiers, &c->problem) < 0)
        return -EINVAL;
    modifiers.has_lone_e &= !e_is_edge;
    return custom_event_modify(c, &modifiers);
}

/* A colon may also stand for a dot within a name, so the longest name that is known wins. */
static int try_finder(struct custom_event *c, const char *text, name_finder find) {
    char name[EVENT_MAX_TEXT + 1];
    snprintf(name, sizeof(name), "%s", text);
    for (char *end = name + strlen(name); end; end = strrchr(name, ':')) {
        *end = '\0';
        custom_event_reset(c);
        int r = find(c, name);
        if (r != -ENOENT)
            return r < 0 ? r : modify(c, text + strlen(name), false);
    }
    return -ENOENT;
}

static int try_libpfm(struct custom_event *c, const char *text) {
    struct libpfm_event found;
    custom_event_reset(c);
    int r = libpfm_encode(c->resolver, text, &found, &c->problem);
    if (r < 0)
        return r == -EINVAL ? -ENOENT : r; /* most often, it lacks the unit mask */
    struct plan_event *event = custom_event_only(c);
    event->type = found.type;
    event->config = found.config;
    event->config1 = found.config1;
    r = custom_event_place(c);
    /* libpfm4 takes an edge without a counter mask on AMD, and not on Intel. */
    return r < 0 ? r : modify(c, found.modifiers, !host_core_is_intel(c->resolver->type));
}

int resolve_name(struct custom_event *c, const char *text) {
    static const name_finder finders[] = {find_signal, find_generic, find_in_catalog, find_in_table,
                                          find_in_sysfs};
    /* What one takes for a wrong modifier may be a unit mask to a later one. */
    struct problem first_refusal = {""};
    for (size_t i = 0; i <= ARRAY_SIZE(finders); i++) {
        int r = i < ARRAY_SIZE(finders) ? try_finder(c, text, finders[i]) : try_libpfm(c, text);
        if (r != -ENOENT && r != -EINVAL)
            return r;
        if (r == -EINVAL && !first_refusal.text[0])
            first_refusal = c->problem;
    }
    custom_event_reset(c);
    if (first_refusal.text[0])
        return problem_set(&c->problem, -EINVAL, "%s", first_refusal.text);
    return resolve_table_explain_unknown(c, text);
}
