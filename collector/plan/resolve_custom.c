/* The user's own events, in each of the three ways to write one. */
#include <errno.h>
#include <stdio.h>

#include "collector/plan/encode.h"
#include "collector/plan/libpfm.h"
#include "collector/plan/resolve.h"

#define NOTE "As configured."
#define X86_COUNTER_MASK "config:24-31"
#define X86_CONTROL_BITS                                                                           \
    0x30000530000ULL            /* mode, interrupt, enable, guest and host: the kernel's */
#define NORTHBRIDGE_EVENTS 0xe0 /* on family 10h, those with all these bits */

struct custom {
    const struct resolver *resolver;
    const char *text;
    struct event_spec spec;
    struct resolution *res;
    struct problem problem; /* why the event is unsupported, with -EINVAL */
};

/* Shared PMUs by the start of their names, for when the host lacks them. */
static const struct {
    const char *prefix, *module;
} shared_families[] = {
    {"uncore_", "intel_uncore"}, {"amd_l3", "amd_uncore"},   {"amd_df", "amd_uncore"},
    {"amd_umc", "amd_uncore"},   {"power", "rapl"},          {"cstate_", "intel_cstate"},
    {"arm_cmn", "arm-cmn"},      {"arm_dsu", "arm_dsu_pmu"},
};

static const char *shared_module(const char *pmu) {
    for (size_t i = 0; i < ARRAY_SIZE(shared_families); i++)
        if (strncmp(pmu, shared_families[i].prefix, strlen(shared_families[i].prefix)) == 0)
            return shared_families[i].module;
    return NULL;
}

static struct plan_event *only_event(struct custom *c) {
    struct resolved_term *term = &c->res->terms[0];
    c->res->n_terms = 1;
    term->factor = 1;
    snprintf(term->event.name, sizeof(term->event.name), "%s", c->text);
    return &term->event;
}

static int apply_modifiers(struct custom *c, const struct event_modifiers *modifiers) {
    struct resolution *res = c->res;
    if (modifiers->counter_mask && res->n_terms > 0 &&
        (res->n_terms > 1 || res->place != PLACE_CORE || host_core_is_arm(c->resolver->type)))
        return problem_set(&c->problem, -EINVAL,
                           "a counter mask needs a single event of an x86 core's PMU");
    for (struct resolved_term *t = res->terms; t < res->terms + res->n_terms; t++) {
        t->event.exclude_user = modifiers->exclude_user;
        t->event.exclude_kernel = modifiers->exclude_kernel;
        uint64_t config[EVENT_CONFIG_WORDS] = {t->event.config};
        if (modifiers->counter_mask)
            event_format_apply(X86_COUNTER_MASK, modifiers->counter_mask, config);
        t->event.config = config[0];
    }
    return 0;
}

static int resolve_on_shared(struct custom *c, const char *pmu, const char *terms) {
    const struct event_modifiers *modifiers = &c->spec.modifiers;
    const struct catalog_entry entry = {
        FIDELITY_DIRECT,   NOTE, {{.name = c->text, .factor = 1, .terms = terms}}, 1, pmu,
        shared_module(pmu)};
    int r = resolve_shared(c->resolver, &entry, c->res);
    const char *found = c->res->n_instances > 0 ? c->res->instances[0].pmu->name : pmu;
    c->res->scope = strncmp(found, "amd_l3", 6) == 0 ? SCOPE_CACHE : SCOPE_SOCKET;
    if (r >= 0 && (modifiers->exclude_user || modifiers->exclude_kernel || modifiers->counter_mask))
        return problem_set(&c->problem, -EINVAL,
                           "%s is shared by several CPUs and takes no modifiers", pmu);
    return r;
}

/* "cpu" is any core's PMU. The core's own comes before another kind of core's. */
static const struct host_pmu *find_pmu(const struct resolver *r, const char *pattern) {
    if (r->type->pmu && (strcmp(pattern, "cpu") == 0 || host_pmu_matches(r->type->pmu, pattern)))
        return r->type->pmu;
    for (size_t i = 0; i < r->host->n_pmus; i++)
        if (host_pmu_matches(&r->host->pmus[i], pattern))
            return &r->host->pmus[i];
    return NULL;
}

static int resolve_terms(struct custom *c) {
    const struct resolver *resolver = c->resolver;
    const char *name = c->spec.pmu;
    const struct host_pmu *pmu = find_pmu(resolver, name);
    if (pmu ? pmu->kind == PMU_SHARED : shared_module(name) != NULL)
        return resolve_on_shared(c, name, c->spec.text);

    bool of_core =
        pmu ? pmu->kind == PMU_CORE : strncmp(name, "cpu", 3) == 0 || strncmp(name, "armv", 4) == 0;
    c->res->place = of_core ? PLACE_CORE : PLACE_PER_CPU;
    if (of_core && !resolver->type->pmu)
        return resolve_reject_no_pmu(resolver, c->res);
    if (of_core && pmu != resolver->type->pmu)
        return problem_set(&c->problem, -EINVAL, "this kind of core has the PMU %s, not %s",
                           resolver->type->pmu->name, name);
    if (!pmu)
        return resolution_reject(c->res, STATUS_NO_PMU,
                                 "no PMU matches %s; `memstall doctor` lists those of this host",
                                 name);
    if (!of_core)
        snprintf(c->res->pmu, sizeof(c->res->pmu), "%s", pmu->name);
    int r = encode_terms(resolver->kernel, pmu, c->spec.text, only_event(c),
                         &c->res->terms[0].factor, &c->problem);
    return r < 0 ? r : apply_modifiers(c, &c->spec.modifiers);
}

static int resolve_preset(struct custom *c) {
    const struct resolver *resolver = c->resolver;
    const struct catalog_entry *entry;
    int id;
    if (catalog_preset(resolver->catalog, resolver->known, c->spec.text, &id, &entry) < 0)
        return problem_set(&c->problem, -EINVAL, "%s is not a PAPI preset", c->spec.text);
    int r = 0;
    if (id >= 0)
        r = resolve_builtin(resolver, (enum signal_id)id, c->res);
    else
        resolve_entry(resolver, entry, c->res);
    return r < 0 ? r : apply_modifiers(c, &c->spec.modifiers);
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
            struct catalog_entry entry = {FIDELITY_DIRECT, NOTE, {known->entries[id].events[i]}, 1};
            size_t length = spelled_length(c->spec.text, entry.events[0].name);
            struct event_modifiers modifiers;
            if (entry.events[0].terms || length == 0 ||
                event_modifiers_parse(c->spec.text + length, &modifiers, NULL) < 0)
                continue;
            resolve_entry(c->resolver, &entry, c->res);
            only_event(c);
            return apply_modifiers(c, &modifiers);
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
            return resolve_on_shared(c, pmu->name, terms);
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

static int resolve_named(struct custom *c) {
    int r = resolve_catalog_name(c);
    if (r != -ENOENT)
        return r;
    r = encode_with_libpfm(c, only_event(c));
    if (r != -ENOENT)
        return r < 0 ? r : place_by_type(c, &c->res->terms[0].event);

    const struct catalog_core *known = c->resolver->known;
    if (known && !(known->libpfm_pmu && libpfm_has_table(known->libpfm_pmu)))
        return problem_set(&c->problem, -EINVAL,
                           "libpfm4 has no table for %s, so it cannot encode %s; write the event "
                           "as cpu/event=...,umask=.../",
                           known->microarch, c->text);
    return problem_set(&c->problem, -EINVAL,
                       "libpfm4 knows no event %s on this CPU; `memstall events --native` lists "
                       "the names",
                       c->text);
}

/* Summed over CPUs, these would count each node's work once for each of its cores. */
static bool is_northbridge_event(const struct resolver *resolver, const struct resolution *res) {
    return strncmp(resolver->type->id, "AuthenticAMD-16-", 16) == 0 && res->place == PLACE_CORE &&
           res->n_terms > 0 && res->terms[0].event.type == PERF_TYPE_RAW &&
           (res->terms[0].event.config & NORTHBRIDGE_EVENTS) == NORTHBRIDGE_EVENTS;
}

int resolve_custom(const struct resolver *resolver, const char *event, struct resolution *ret) {
    struct custom c = {resolver, event, .res = ret};
    ret->source.fidelity = FIDELITY_DIRECT;
    ret->source.note = NOTE;
    int r = event_spec_parse(event, &c.spec, &c.problem);
    if (r >= 0)
        r = c.spec.form == EVENT_TERMS    ? resolve_terms(&c)
            : c.spec.form == EVENT_PRESET ? resolve_preset(&c)
                                          : resolve_named(&c);
    if (r == -EINVAL) {
        ret->n_terms = 0;
        r = resolution_reject(ret, STATUS_UNSUPPORTED, "%s", c.problem.text);
    }
    if (is_northbridge_event(resolver, ret)) {
        ret->place = PLACE_NORTHBRIDGE;
        ret->scope = SCOPE_SOCKET;
    }
    ret->source.event[0] = '\0';
    resolve_finish(resolver, ret);
    return r;
}

static int check_event(const char *event, struct catalog **catalog, struct problem *problem) {
    struct event_spec spec;
    const struct catalog_entry *entry;
    int id, r = event_spec_parse(event, &spec, problem);
    if (r < 0 || spec.form != EVENT_PRESET)
        return r;
    if (!*catalog && (r = catalog_load(catalog, problem)) < 0)
        return r;
    if (catalog_preset(*catalog, NULL, spec.text, &id, &entry) < 0)
        return problem_set(problem, -EINVAL, "%s is not a PAPI preset", spec.text);
    return 0;
}

int plan_check_config(const struct config *config, struct problem *problem) {
    _cleanup_(catalog_freep) struct catalog *catalog = NULL;
    for (size_t i = 0; i < config->n_custom; i++) {
        struct problem cause;
        int r = check_event(config->custom[i].event, &catalog, &cause);
        if (r < 0)
            return problem_set(problem, r, "%s:%u: custom_signals.event: %s",
                               config->path ?: "configuration", config->custom[i].line, cause.text);
    }
    return 0;
}
