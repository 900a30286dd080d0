#include "collector/perf/plan/resolve.h"

#include "collector/perf/plan/encode.h"
#include "collector/perf/plan/event_syntax.h"
#include "collector/perf/plan/resolve_catalog.h"
#include "collector/perf/plan/resolve_name.h"
#include "collector/perf/plan/resolve_table.h"

#define NORTHBRIDGE_EVENTS 0xe0 /* on family 10h, those with all these bits */

/* Tries this core type's PMU before the others. "cpu" matches it whatever its real name is. */
static const struct host_pmu *find_pmu(const struct resolver *r, const char *pattern) {
    bool any = strcmp(pattern, "cpu") == 0 ||
               (r->host->imagined && host_core_is_arm(r->type) && starts_with(pattern, "armv"));
    if (r->type->pmu && (any || host_pmu_matches(r->type->pmu, pattern)))
        return r->type->pmu;
    for (size_t i = 0; i < r->host->n_pmus; i++)
        if (host_pmu_matches(&r->host->pmus[i], pattern))
            return &r->host->pmus[i];
    return NULL;
}

/* A term without a value that sysfs does not know may be an event's name from elsewhere. If there
 * is one, this moves it from `terms` to `name` and returns 1. */
static int take_name(const struct resolver *resolver, const struct host_pmu *pmu,
                     struct event_terms *terms, struct event_term *name) {
    for (size_t i = 0; i < terms->n; i++) {
        const char *word = terms->at[i].name;
        if (terms->at[i].kind != TERM_BARE)
            continue;
        int r = encode_lists_event(resolver->kernel, pmu, word);
        r = r ?: encode_has_format(resolver->kernel, pmu, word);
        if (r < 0)
            return r;
        if (r > 0)
            continue;
        *name = terms->at[i];
        memmove(&terms->at[i], &terms->at[i + 1], (--terms->n - i) * sizeof(*name));
        return 1;
    }
    return 0;
}

static int resolve_on_uncore(struct custom_event *c, const struct event_spec *spec,
                             const struct host_pmu *pmu) {
    struct event_terms others = spec->terms;
    struct event_term name;
    int r = pmu && c->resolver->tables ? take_name(c->resolver, pmu, &others, &name) : 0;
    if (r > 0 && (r = resolve_table_name(c, name.name, spec->pmu, &others)) != -ENOENT)
        return r;
    return r < 0 && r != -ENOENT ? r : custom_event_on_uncore(c, spec->pmu, spec->text);
}

/* As in cpu/l1d_pend_miss.pending,cmask=6/. */
static int resolve_name_on_core(struct custom_event *c, const char *name,
                                const struct event_terms *others) {
    int r = resolve_name(c, name);
    if (r >= 0 && c->res->counted_on != ON_CORE)
        return problem_set(&c->problem, -EINVAL,
                           "%s is not an event of the core's PMU; write the name alone", name);
    return r < 0 ? r : custom_event_amend(c, others);
}

static int resolve_on_each_cpu(struct custom_event *c, const struct event_spec *spec,
                               const struct host_pmu *pmu) {
    struct event_terms others = spec->terms;
    struct event_term name;
    int r = pmu->kind == PMU_CORE ? take_name(c->resolver, pmu, &others, &name) : 0;
    if (r != 0)
        return r < 0 ? r : resolve_name_on_core(c, name.name, &others);
    if (pmu->kind != PMU_CORE) {
        c->res->counted_on = ON_EACH_CPU;
        snprintf(c->res->pmu, sizeof(c->res->pmu), "%s", pmu->name);
    }
    return encode_terms(c->resolver->kernel, pmu, spec->text, custom_event_only(c),
                        &c->res->terms[0].factor, &c->problem);
}

/* What comes before the slash is no PMU here. It may be an event, as in cycles/period=1000/. */
static int resolve_without_pmu(struct custom_event *c, const struct event_spec *spec) {
    int r = resolve_name(c, spec->pmu);
    if (r != -ENOENT)
        return r < 0 ? r : custom_event_amend(c, &spec->terms);
    if (strchr(spec->pmu, '.')) /* no PMU's name has one */
        return r;
    c->res->counted_on = ON_EACH_CPU;
    return resolve_reject_unmatched(c->resolver, spec->pmu, c->res);
}

static int resolve_terms(struct custom_event *c, const struct event_spec *spec) {
    const struct host_pmu *pmu = find_pmu(c->resolver, spec->pmu), *own = c->resolver->type->pmu;
    if (pmu ? pmu->kind == PMU_SHARED : custom_event_uncore_module(spec->pmu) != NULL)
        return resolve_on_uncore(c, spec, pmu);
    bool of_core = pmu ? pmu->kind == PMU_CORE : event_names_core_pmu(spec->pmu);
    if (of_core && !own)
        return resolve_reject_no_pmu(c->resolver, c->res);
    if (of_core && pmu != own)
        return problem_set(&c->problem, -EINVAL, "this core type has the PMU %s, not %s", own->name,
                           spec->pmu);
    return pmu ? resolve_on_each_cpu(c, spec, pmu) : resolve_without_pmu(c, spec);
}

static int resolve_preset_name(struct custom_event *c, const char *name) {
    const struct catalog_preset *preset =
        catalog_find_preset(c->resolver->catalog, c->resolver->known, name);
    if (!preset)
        return problem_set(&c->problem, -EINVAL, "%s is not a PAPI preset", name);
    c->is_signal = true;
    return resolve_preset(c->resolver, preset, c->res);
}

/* A signal's events keep their own names, and show the modifiers after those. */
static void append_modifiers(struct custom_event *c) {
    for (size_t i = 0; i < c->res->n_terms; i++) {
        struct plan_event *event = &c->res->terms[i].event;
        size_t used = strlen(event->name);
        snprintf(event->name + used, sizeof(event->name) - used, "%s",
                 c->text + strcspn(c->text, ":"));
    }
}

static int resolve_custom(struct custom_event *c) {
    struct event_spec spec;
    int r = event_spec_parse(c->text, &spec, &c->problem);
    if (r < 0)
        return r;
    r = spec.form == EVENT_NAMED   ? resolve_name(c, spec.text)
        : spec.form == EVENT_TERMS ? resolve_terms(c, &spec)
                                   : resolve_preset_name(c, spec.text);
    if (r >= 0 && spec.form != EVENT_NAMED)
        r = custom_event_modify(c, &spec.modifiers);
    if (r >= 0 && c->is_signal && spec.form == EVENT_TERMS && c->res->n_terms == 1)
        snprintf(c->res->terms[0].event.name, sizeof(c->res->terms[0].event.name), "%s", c->text);
    else if (r >= 0 && c->is_signal)
        append_modifiers(c);
    return r < 0 ? r : custom_event_check(c);
}

/* Summed over CPUs, these would count each node's traffic once for each of its cores. */
static bool is_northbridge_event(const struct resolver *resolver, const struct resolution *res) {
    return starts_with(resolver->type->id, "AuthenticAMD-16-") && res->counted_on == ON_CORE &&
           res->n_terms > 0 && res->terms[0].event.type == PERF_TYPE_RAW &&
           (res->terms[0].event.config & NORTHBRIDGE_EVENTS) == NORTHBRIDGE_EVENTS;
}

int resolve_signal(const struct resolver *resolver, int id, const char *event,
                   struct resolution *ret) {
    if (id >= 0)
        return resolve_builtin(resolver, (enum signal_id)id, ret);
    struct custom_event c = {resolver, event, ret};
    custom_event_reset(&c);
    int r = resolve_custom(&c);
    if (r == -EINVAL || r == -ENOENT) {
        ret->n_terms = 0;
        r = resolution_reject(ret, STATUS_UNSUPPORTED, "%s", c.problem.text);
    }
    if (is_northbridge_event(resolver, ret)) {
        ret->counted_on = ON_NORTHBRIDGE;
        ret->scope = SCOPE_SOCKET;
    }
    resolve_finish(resolver, ret);
    return r;
}
