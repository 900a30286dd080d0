/* The user's own events, in each of the three ways to write one. */
#include <errno.h>
#include <stdio.h>

#include "collector/perf/plan/custom.h"
#include "collector/perf/plan/encode.h"

#define X86_COUNTER_MASK "config:24-31"
#define X86_COUNTER_MASK_BITS 0xff000000ULL
#define NORTHBRIDGE_EVENTS 0xe0 /* on family 10h, those with all these bits */

/* Shared PMUs by the start of their names, for when the host lacks them. */
static const struct {
    const char *prefix, *module;
} shared_families[] = {
    {"uncore_", "intel_uncore"}, {"amd_l3", "amd_uncore"},   {"amd_df", "amd_uncore"},
    {"amd_umc", "amd_uncore"},   {"power", "rapl"},          {"cstate_", "intel_cstate"},
    {"arm_cmn", "arm_cmn"},      {"arm_dsu", "arm_dsu_pmu"},
};

static const char *shared_module(const char *pmu) {
    for (size_t i = 0; i < ARRAY_SIZE(shared_families); i++)
        if (strncmp(pmu, shared_families[i].prefix, strlen(shared_families[i].prefix)) == 0)
            return shared_families[i].module;
    return NULL;
}

struct plan_event *custom_only_event(struct custom *c) {
    struct resolved_term *term = &c->res->terms[0];
    c->res->n_terms = 1;
    term->factor = 1;
    snprintf(term->event.name, sizeof(term->event.name), "%s", c->text);
    return &term->event;
}

int custom_apply_modifiers(struct custom *c, const struct event_modifiers *modifiers) {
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

int custom_resolve_on_shared(struct custom *c, const char *pmu, const char *terms) {
    const struct event_modifiers *modifiers = &c->spec.modifiers;
    const struct catalog_entry entry = {
        FIDELITY_DIRECT,   CUSTOM_NOTE, {{.name = c->text, .factor = 1, .terms = terms}}, 1, pmu,
        shared_module(pmu)};
    int r = resolve_shared(c->resolver, &entry, c->res);
    const char *found = c->res->n_instances > 0 ? c->res->instances[0].pmu->name : pmu;
    c->res->scope = strncmp(found, "amd_l3", 6) == 0 ? SCOPE_CACHE : SCOPE_SOCKET;
    if (r >= 0 && (modifiers->exclude_user || modifiers->exclude_kernel || modifiers->counter_mask))
        return problem_set(&c->problem, -EINVAL,
                           "%s is shared by several CPUs and takes no modifiers", pmu);
    if (c->res->n_instances == 0)
        c->res->n_terms = 0;
    if (c->res->n_instances == 0 && c->resolver->host->imagined)
        resolve_reject_unmatched(c->resolver, pmu, c->res);
    return r;
}

/* "cpu" is any core's PMU. The core's own comes before another kind of core's. */
static const struct host_pmu *find_pmu(const struct resolver *r, const char *pattern) {
    bool any = strcmp(pattern, "cpu") == 0 ||
               (r->host->imagined && host_core_is_arm(r->type) && strncmp(pattern, "armv", 4) == 0);
    if (r->type->pmu && (any || host_pmu_matches(r->type->pmu, pattern)))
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
        return custom_resolve_on_shared(c, name, c->spec.text);

    bool of_core =
        pmu ? pmu->kind == PMU_CORE : strncmp(name, "cpu", 3) == 0 || strncmp(name, "armv", 4) == 0;
    c->res->place = of_core ? PLACE_CORE : PLACE_PER_CPU;
    if (of_core && !resolver->type->pmu)
        return resolve_reject_no_pmu(resolver, c->res);
    if (of_core && pmu != resolver->type->pmu)
        return problem_set(&c->problem, -EINVAL, "this kind of core has the PMU %s, not %s",
                           resolver->type->pmu->name, name);
    if (!pmu)
        return resolve_reject_unmatched(resolver, name, c->res);
    if (!of_core)
        snprintf(c->res->pmu, sizeof(c->res->pmu), "%s", pmu->name);
    int r = encode_terms(resolver->kernel, pmu, c->spec.text, custom_only_event(c),
                         &c->res->terms[0].factor, &c->problem);
    return r < 0 ? r : custom_apply_modifiers(c, &c->spec.modifiers);
}

/* A signal may be built on a counter mask or a factor, which a second mask would make wrong. */
int custom_modify_signal(struct custom *c, const struct event_modifiers *modifiers) {
    const struct resolved_term *term = &c->res->terms[0];
    if (modifiers->counter_mask && c->res->n_terms == 1 && c->res->place == PLACE_CORE &&
        (term->factor != 1 || (term->event.config & X86_COUNTER_MASK_BITS)))
        return problem_set(&c->problem, -EINVAL,
                           "this is %s with a counter mask or a factor of its own; put the mask on "
                           "a native event",
                           term->event.name);
    for (size_t i = 0; i < c->res->n_terms; i++) {
        struct plan_event *event = &c->res->terms[i].event;
        size_t used = strlen(event->name);
        snprintf(event->name + used, sizeof(event->name) - used, "%s", strchrnul(c->text, ':'));
    }
    return custom_apply_modifiers(c, modifiers);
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
    resolve_check_successors(resolver, id, c->spec.text, c->res);
    return r < 0 ? r : custom_modify_signal(c, &c->spec.modifiers);
}

/* Summed over CPUs, these would count each node's work once for each of its cores. */
static bool is_northbridge_event(const struct resolver *resolver, const struct resolution *res) {
    return strncmp(resolver->type->id, "AuthenticAMD-16-", 16) == 0 && res->place == PLACE_CORE &&
           res->n_terms > 0 && res->terms[0].event.type == PERF_TYPE_RAW &&
           (res->terms[0].event.config & NORTHBRIDGE_EVENTS) == NORTHBRIDGE_EVENTS;
}

int resolve_custom(const struct resolver *resolver, const char *event, struct resolution *ret) {
    struct custom c = {resolver, event, .res = ret};
    ret->formula.fidelity = FIDELITY_DIRECT;
    ret->formula.note = CUSTOM_NOTE;
    int r = event_spec_parse(event, &c.spec, &c.problem);
    if (r >= 0)
        r = c.spec.form == EVENT_TERMS    ? resolve_terms(&c)
            : c.spec.form == EVENT_PRESET ? resolve_preset(&c)
                                          : custom_resolve_named(&c);
    if (r == -EINVAL) {
        ret->n_terms = 0;
        r = resolution_reject(ret, STATUS_UNSUPPORTED, "%s", c.problem.text);
    }
    if (is_northbridge_event(resolver, ret)) {
        ret->place = PLACE_NORTHBRIDGE;
        ret->scope = SCOPE_SOCKET;
    }
    ret->formula.event[0] = '\0';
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
