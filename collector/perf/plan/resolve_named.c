/* Custom events by name: our signals', the catalog's, libpfm4's and those that a PMU lists. */
#include <errno.h>
#include <stdio.h>

#include "collector/perf/plan/custom.h"
#include "collector/perf/plan/encode.h"
#include "collector/perf/plan/libpfm.h"

#define GENERIC_NOTE                                                                               \
    "One of the kernel's generic events, whose meaning changes with the CPU: cache-misses counts " \
    "the last level on Intel, L2 on AMD and L1 on Arm."
/* Mode, interrupt, enable, guest and host: the kernel's to set. */
#define X86_CONTROL_BITS 0x30000530000ULL

/* One of our signals with modifiers, such as l3_misses:u, which means the same on every CPU. */
static int resolve_signal_name(struct custom *c) {
    char name[EVENT_MAX_TEXT + 1];
    int length = (int)strcspn(c->spec.text, ":");
    snprintf(name, sizeof(name), "%.*s", length, c->spec.text);
    int id = signal_find(name);
    if (id < 0 || signal_definitions[id].scope != SCOPE_CPU)
        return -ENOENT;
    struct event_modifiers modifiers;
    int r = event_modifiers_parse(c->spec.text + length, &modifiers, &c->problem);
    if (r >= 0)
        r = resolve_builtin(c->resolver, (enum signal_id)id, c->res);
    return r < 0 ? r : custom_modify_signal(c, &modifiers);
}

/* How much of `text` spells `name`, taking ':' for '.'; 0 unless it is all of `name`. */
static size_t spelled_length(const char *text, const char *name) {
    size_t n = 0;
    for (; name[n]; n++)
        if (strncasecmp(text + n, name + n, 1) != 0 && !(text[n] == ':' && name[n] == '.'))
            return 0;
    return text[n] == '\0' || text[n] == ':' ? n : 0;
}

/* The catalog's events go by their vendors' names too, also on CPUs that libpfm4 does not know. */
static int resolve_catalog_name(struct custom *c) {
    const struct catalog_core *known = c->resolver->known;
    for (size_t id = 0; known && id < SIGNAL_COUNT; id++)
        for (size_t i = 0; i < known->entries[id].n_events; i++) {
            struct catalog_entry entry = {
                FIDELITY_DIRECT, CUSTOM_NOTE, {known->entries[id].events[i]}, 1};
            size_t length = spelled_length(c->spec.text, known->entries[id].events[i].name);
            struct event_modifiers modifiers;
            if (entry.events[0].terms || length == 0 ||
                event_modifiers_parse(c->spec.text + length, &modifiers, NULL) < 0)
                continue;
            resolve_entry(c->resolver, &entry, c->res);
            custom_only_event(c);
            return custom_apply_modifiers(c, &modifiers);
        }
    return -ENOENT;
}

/* A table of another CPU would encode the name as some unrelated event of this one. */
static int encode_with_libpfm(struct custom *c, struct plan_event *event) {
    const struct resolver *resolver = c->resolver;
    const char *own = resolver->known ? resolver->known->libpfm_pmu : NULL;
    const char *name = c->spec.text, *separator = strstr(name, "::");
    bool may_detect = resolver_trusts_libpfm(resolver);
    if (separator) {
        char table[64];
        snprintf(table, sizeof(table), "%.*s", (int)(separator - name), name);
        bool of_any_core = strncmp(table, "perf", 4) == 0 || strstr(table, "_unc_");
        if ((own && strcasecmp(table, own) == 0) ||
            ((may_detect || of_any_core) && libpfm_detects(table)))
            return libpfm_encode(table, separator + 2, event, &c->problem);
        return problem_set(&c->problem, -EINVAL, "libpfm4's table %s is not for this CPU", table);
    }
    int r = own || may_detect ? libpfm_encode(own, name, event, &c->problem) : -ENOENT;
    if (r == -ENOENT)
        r = libpfm_encode("perf", name, event, &c->problem);
    return r == -ENOENT ? libpfm_encode("perf_raw", name, event, &c->problem) : r;
}

/* libpfm4 gives a type; what is counted where follows from the PMU that has it. */
static int place_by_type(struct custom *c, struct plan_event *event) {
    const struct resolver *resolver = c->resolver;
    const struct host_pmu *own = resolver->type->pmu;
    if (event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE) {
        if (own && resolver->host->n_core_types > 1)
            event->config |= (uint64_t)own->type << PERF_PMU_TYPE_SHIFT;
        c->res->formula.fidelity = FIDELITY_APPROXIMATE;
        c->res->formula.note = GENERIC_NOTE;
        return 0;
    }
    for (size_t i = 0; i < resolver->host->n_pmus; i++) {
        const struct host_pmu *pmu = &resolver->host->pmus[i];
        if (pmu->type != event->type || pmu->kind == PMU_CORE)
            continue;
        char terms[96];
        snprintf(terms, sizeof(terms), "config=%#llx,config1=%#llx",
                 (unsigned long long)event->config, (unsigned long long)event->config1);
        if (pmu->kind == PMU_SHARED)
            return custom_resolve_on_shared(c, pmu->name, terms);
        c->res->place = PLACE_PER_CPU;
        snprintf(c->res->pmu, sizeof(c->res->pmu), "%s", pmu->name);
        return 0;
    }
    if (event->type != PERF_TYPE_RAW && (!own || event->type != own->type))
        return problem_set(&c->problem, -EINVAL, "this host has no PMU for %s", c->text);
    event->type = own ? own->type : PERF_TYPE_RAW;
    event->config &= host_core_is_arm(resolver->type) ? UINT16_MAX : ~X86_CONTROL_BITS;
    return 0;
}

/* An Arm PMU lists the architecture's events, also on cores that libpfm4 does not know. */
static int resolve_listed_name(struct custom *c) {
    const struct host_pmu *pmu = c->resolver->type->pmu;
    char *colon = strchrnul(c->spec.text, ':');
    struct event_modifiers modifiers;
    if (!pmu || !host_core_is_arm(c->resolver->type) ||
        event_modifiers_parse(colon, &modifiers, NULL) < 0)
        return -ENOENT;
    *colon = '\0';
    struct plan_event *event = custom_only_event(c);
    int r =
        encode_terms(c->resolver->kernel, pmu, c->spec.text, event, &c->res->terms[0].factor, NULL);
    return r == -EINVAL ? -ENOENT : r < 0 ? r : custom_apply_modifiers(c, &modifiers);
}

int custom_resolve_named(struct custom *c) {
    int r = resolve_signal_name(c);
    if (r == -ENOENT)
        r = resolve_catalog_name(c);
    if (r != -ENOENT)
        return r;
    r = encode_with_libpfm(c, custom_only_event(c));
    if (r != -ENOENT)
        return r < 0 ? r : place_by_type(c, &c->res->terms[0].event);
    r = resolve_listed_name(c);
    if (r != -ENOENT)
        return r;

    const struct catalog_core *known = c->resolver->known;
    if (known && !(known->libpfm_pmu && libpfm_has_table(known->libpfm_pmu)))
        return problem_set(&c->problem, -EINVAL,
                           "libpfm4 has no table for %s, so it cannot encode %s; write the event "
                           "in terms, as cpu/event=.../",
                           known->microarch, c->text);
    return problem_set(&c->problem, -EINVAL,
                       "libpfm4 knows no event %s on this CPU; `memstall events --native` lists "
                       "the names",
                       c->text);
}
