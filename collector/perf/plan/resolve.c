#include "collector/perf/plan/resolve.h"

#include "collector/perf/plan/encode.h"
#include "collector/perf/plan/event_syntax.h"
#include "collector/perf/plan/libpfm.h"
#include "collector/perf/plan/resolve_catalog.h"

#define CUSTOM_NOTE "As configured."
#define GENERIC_NOTE                                                                               \
    "One of the kernel's generic events, whose meaning changes with the CPU: cache-misses counts " \
    "the last level on Intel, L2 on AMD and L1 on Arm."
/* The mode, interrupt, enable, guest and host bits, which the kernel sets itself. */
#define X86_CONTROL_BITS 0x30000530000ULL
#define X86_COUNTER_MASK_SHIFT 24
#define X86_COUNTER_MASK_BITS 0xff000000ULL
#define NORTHBRIDGE_EVENTS 0xe0 /* on family 10h, those with all these bits */

/* A custom event while it is being resolved. */
struct custom_event {
    const struct resolver *resolver;
    const char *text;
    struct event_spec spec;
    struct resolution *res;
    struct problem problem; /* why the event is unsupported, with -EINVAL */
};

/* Uncore PMUs by the start of their names, for when the host lacks them. */
static const struct {
    const char *prefix, *module;
} uncore_families[] = {
    {"uncore_", "intel_uncore"}, {"amd_l3", "amd_uncore"},   {"amd_df", "amd_uncore"},
    {"amd_umc", "amd_uncore"},   {"power", "rapl"},          {"cstate_", "intel_cstate"},
    {"arm_cmn", "arm_cmn"},      {"arm_dsu", "arm_dsu_pmu"},
};

static const char *uncore_module(const char *pmu) {
    for (size_t i = 0; i < ARRAY_SIZE(uncore_families); i++)
        if (strncmp(pmu, uncore_families[i].prefix, strlen(uncore_families[i].prefix)) == 0)
            return uncore_families[i].module;
    return NULL;
}

/* Makes the resolution one event, under the name that the user wrote, for the caller to encode. */
static struct plan_event *only_event(struct custom_event *c) {
    struct resolved_term *term = &c->res->terms[0];
    c->res->n_terms = 1;
    term->factor = 1;
    snprintf(term->event.name, sizeof(term->event.name), "%s", c->text);
    return &term->event;
}

static int apply_modifiers(struct custom_event *c, const struct event_modifiers *modifiers) {
    struct resolution *res = c->res;
    if (modifiers->counter_mask && res->n_terms > 0 &&
        (res->n_terms > 1 || res->counted_on != ON_CORE || host_core_is_arm(c->resolver->type)))
        return problem_set(&c->problem, -EINVAL,
                           "a counter mask needs a single event of an x86 core's PMU");
    for (struct resolved_term *t = res->terms; t < res->terms + res->n_terms; t++) {
        t->event.exclude_user = modifiers->exclude_user;
        t->event.exclude_kernel = modifiers->exclude_kernel;
        if (modifiers->counter_mask)
            t->event.config = (t->event.config & ~X86_COUNTER_MASK_BITS) |
                              (uint64_t)modifiers->counter_mask << X86_COUNTER_MASK_SHIFT;
    }
    return 0;
}

static int resolve_on_uncore(struct custom_event *c, const char *pmu, const char *terms) {
    const struct event_modifiers *modifiers = &c->spec.modifiers;
    const struct catalog_entry entry = {
        FIDELITY_DIRECT,   CUSTOM_NOTE, {{.name = c->text, .factor = 1, .terms = terms}}, 1, pmu,
        uncore_module(pmu)};
    int r = resolve_uncore(c->resolver, &entry, c->res);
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

static int resolve_terms(struct custom_event *c) {
    const struct resolver *resolver = c->resolver;
    const char *name = c->spec.pmu;
    const struct host_pmu *pmu = find_pmu(resolver, name);
    if (pmu ? pmu->kind == PMU_SHARED : uncore_module(name) != NULL)
        return resolve_on_uncore(c, name, c->spec.text);

    bool of_core =
        pmu ? pmu->kind == PMU_CORE : starts_with(name, "cpu") || starts_with(name, "armv");
    c->res->counted_on = of_core ? ON_CORE : ON_EACH_CPU;
    if (of_core && !resolver->type->pmu)
        return resolve_reject_no_pmu(resolver, c->res);
    if (of_core && pmu != resolver->type->pmu)
        return problem_set(&c->problem, -EINVAL, "this core type has the PMU %s, not %s",
                           resolver->type->pmu->name, name);
    if (!pmu)
        return resolve_reject_unmatched(resolver, name, c->res);
    if (!of_core)
        snprintf(c->res->pmu, sizeof(c->res->pmu), "%s", pmu->name);
    int r = encode_terms(resolver->kernel, pmu, c->spec.text, only_event(c),
                         &c->res->terms[0].factor, &c->problem);
    return r < 0 ? r : apply_modifiers(c, &c->spec.modifiers);
}

/* A signal may be built on a counter mask or a factor, which a second mask would make wrong. */
static int modify_signal(struct custom_event *c, const struct event_modifiers *modifiers) {
    const struct resolved_term *term = &c->res->terms[0];
    if (modifiers->counter_mask && c->res->n_terms == 1 && c->res->counted_on == ON_CORE &&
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
    return apply_modifiers(c, modifiers);
}

/* One of our signals with modifiers, such as l3_misses:u, which means the same on every CPU. */
static int resolve_signal_name(struct custom_event *c) {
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
    return r < 0 ? r : modify_signal(c, &modifiers);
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
static int resolve_catalog_name(struct custom_event *c) {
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
            only_event(c);
            return apply_modifiers(c, &modifiers);
        }
    return -ENOENT;
}

/* libpfm4 gives perf_event_attr's type. The PMU of that type decides where the event counts. */
static int find_pmu_by_type(struct custom_event *c, struct plan_event *event) {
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
            return resolve_on_uncore(c, pmu->name, terms);
        c->res->counted_on = ON_EACH_CPU;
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
static int resolve_listed_name(struct custom_event *c) {
    const struct host_pmu *pmu = c->resolver->type->pmu;
    char *colon = strchrnul(c->spec.text, ':');
    struct event_modifiers modifiers;
    if (!pmu || !host_core_is_arm(c->resolver->type) ||
        event_modifiers_parse(colon, &modifiers, NULL) < 0)
        return -ENOENT;
    *colon = '\0';
    struct plan_event *event = only_event(c);
    int r =
        encode_terms(c->resolver->kernel, pmu, c->spec.text, event, &c->res->terms[0].factor, NULL);
    return r == -EINVAL ? -ENOENT : r < 0 ? r : apply_modifiers(c, &modifiers);
}

static int resolve_name(struct custom_event *c) {
    int r = resolve_signal_name(c);
    if (r == -ENOENT)
        r = resolve_catalog_name(c);
    if (r != -ENOENT)
        return r;
    r = libpfm_encode(c->resolver, c->spec.text, only_event(c), &c->problem);
    if (r != -ENOENT)
        return r < 0 ? r : find_pmu_by_type(c, &c->res->terms[0].event);
    r = resolve_listed_name(c);
    return r == -ENOENT ? -EINVAL : r; /* libpfm_encode() has said why */
}

static int resolve_preset_name(struct custom_event *c) {
    const struct catalog_preset *preset =
        catalog_find_preset(c->resolver->catalog, c->resolver->known, c->spec.text);
    if (!preset)
        return problem_set(&c->problem, -EINVAL, "%s is not a PAPI preset", c->spec.text);
    int r = resolve_preset(c->resolver, preset, c->res);
    return r < 0 ? r : modify_signal(c, &c->spec.modifiers);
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
    struct custom_event c = {resolver, event, .res = ret};
    ret->formula.fidelity = FIDELITY_DIRECT;
    ret->formula.note = CUSTOM_NOTE;
    int r = event_spec_parse(event, &c.spec, &c.problem);
    if (r >= 0)
        r = c.spec.form == EVENT_TERMS    ? resolve_terms(&c)
            : c.spec.form == EVENT_PRESET ? resolve_preset_name(&c)
                                          : resolve_name(&c);
    if (r == -EINVAL) {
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
