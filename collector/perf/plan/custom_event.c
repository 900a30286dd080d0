#include "collector/perf/plan/custom_event.h"

#include "collector/perf/plan/encode.h"
#include "collector/perf/plan/resolve_catalog.h"

#define GENERIC_NOTE                                                                               \
    "One of the kernel's generic events, whose meaning changes with the CPU: cache-misses counts " \
    "the last level on Intel, L2 on AMD and L1 on Arm."
/* The mode, interrupt and enable bits, and AMD's guest and host bits: the kernel sets them. */
#define X86_CONTROL_BITS 0x530000ULL
#define AMD_CONTROL_BITS 0x30000000000ULL
#define X86_CODE_BITS 0xffULL
#define X86_SELECTOR_BITS 0xffffULL /* the code and the unit mask */
#define X86_COUNTER_MASK_BITS 0xff000000ULL
#define INTEL_LOAD_LATENCY 0x1cd
#define ATOM_LOAD_LATENCY 0x5d0

/* Uncore PMUs by the start of their names, for when the host lacks them. */
static const struct {
    const char *prefix, *module;
} uncore_families[] = {
    {"uncore_", "intel_uncore"}, {"amd_l3", "amd_uncore"},   {"amd_df", "amd_uncore"},
    {"amd_umc", "amd_uncore"},   {"power", "rapl"},          {"cstate_", "intel_cstate"},
    {"arm_cmn", "arm_cmn"},      {"arm_dsu", "arm_dsu_pmu"},
};

const char *custom_event_uncore_module(const char *pmu) {
    for (size_t i = 0; i < ARRAY_SIZE(uncore_families); i++)
        if (strncmp(pmu, uncore_families[i].prefix, strlen(uncore_families[i].prefix)) == 0)
            return uncore_families[i].module;
    return NULL;
}

void custom_event_reset(struct custom_event *c) {
    resolution_done(c->res);
    memset(c->res, 0, sizeof(*c->res));
    c->res->formula.fidelity = FIDELITY_DIRECT;
    c->res->formula.note = CUSTOM_NOTE;
    c->is_signal = c->needs_response = false;
}

struct plan_event *custom_event_only(struct custom_event *c) {
    struct resolved_term *term = &c->res->terms[0];
    c->res->n_terms = 1;
    term->factor = 1;
    snprintf(term->event.name, sizeof(term->event.name), "%s", c->text);
    return &term->event;
}

int custom_event_on_uncore(struct custom_event *c, const char *pmu, const char *terms) {
    const struct catalog_entry entry = {.fidelity = FIDELITY_DIRECT,
                                        .note = CUSTOM_NOTE,
                                        .events = {{.name = c->text, .factor = 1, .terms = terms}},
                                        .n_events = 1,
                                        .pmu = pmu,
                                        .module = custom_event_uncore_module(pmu)};
    int r = resolve_uncore(c->resolver, &entry, c->res);
    const char *found = c->res->n_instances > 0 ? c->res->instances[0].pmu->name : pmu;
    c->res->scope = starts_with(found, "amd_l3") ? SCOPE_CACHE : SCOPE_SOCKET;
    if (c->res->n_instances == 0)
        c->res->n_terms = 0;
    if (c->res->n_instances == 0 && c->resolver->host->imagined)
        resolve_reject_unmatched(c->resolver, pmu, c->res);
    return r;
}

static int place_off_core(struct custom_event *c, const struct host_pmu *pmu) {
    const struct plan_event *event = &c->res->terms[0].event;
    char terms[96];
    snprintf(terms, sizeof(terms), "config=%#llx,config1=%#llx", (unsigned long long)event->config,
             (unsigned long long)event->config1);
    if (pmu->kind == PMU_SHARED)
        return custom_event_on_uncore(c, pmu->name, terms);
    c->res->counted_on = ON_EACH_CPU;
    snprintf(c->res->pmu, sizeof(c->res->pmu), "%s", pmu->name);
    return 0;
}

int custom_event_place(struct custom_event *c) {
    const struct host *host = c->resolver->host;
    const struct host_core_type *type = c->resolver->type;
    struct plan_event *event = &c->res->terms[0].event;
    if (event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE) {
        if (type->pmu && host->n_core_types > 1)
            event->config |= (uint64_t)type->pmu->type << PERF_PMU_TYPE_SHIFT;
        c->res->formula.fidelity = FIDELITY_APPROXIMATE;
        c->res->formula.note = GENERIC_NOTE;
        return 0;
    }
    for (const struct host_pmu *pmu = host->pmus; pmu < host->pmus + host->n_pmus; pmu++)
        if (pmu->type == event->type && pmu->kind != PMU_CORE)
            return place_off_core(c, pmu);
    if (event->type != PERF_TYPE_RAW && (!type->pmu || event->type != type->pmu->type))
        return problem_set(&c->problem, -EINVAL, "this host has no PMU for %s", c->text);
    event->type = type->pmu ? type->pmu->type : PERF_TYPE_RAW;
    event->config &= host_core_is_arm(type)     ? UINT16_MAX
                     : host_core_is_intel(type) ? ~X86_CONTROL_BITS
                                                : ~(X86_CONTROL_BITS | AMD_CONTROL_BITS);
    return 0;
}

/* Why the event's fields cannot be changed, or NULL. */
static const char *find_obstacle(const struct custom_event *c) {
    const struct resolved_term *term = &c->res->terms[0];
    if (c->res->n_terms > 1 || c->res->counted_on != ON_CORE)
        return "needs a single event of a core's PMU";
    if (term->event.type != c->resolver->type->pmu->type)
        return "cannot be set on a generic event; name the CPU's own";
    if (c->is_signal && (term->factor != 1 || (term->event.config & X86_COUNTER_MASK_BITS)))
        return "would be wrong on a signal with a counter mask or a factor of its own; put it on a "
               "native event";
    return NULL;
}

int custom_event_amend(struct custom_event *c, const struct event_terms *terms) {
    const struct host_pmu *pmu = c->resolver->type->pmu;
    if (terms->n == 0 || c->res->n_terms == 0 || (!pmu && c->res->counted_on == ON_CORE))
        return 0; /* the last two have a status that says more */
    const char *obstacle = find_obstacle(c);
    if (obstacle)
        return problem_set(&c->problem, -EINVAL, "%s %s", terms->at[0].name, obstacle);
    struct plan_event *event = &c->res->terms[0].event;
    const uint64_t before = event->config;
    int r = encode_amend(c->resolver->kernel, pmu, terms, event, &c->problem);
    if (r >= 0 && host_core_is_intel(c->resolver->type) && !(event->config & X86_CODE_BITS) &&
        event->config != before)
        return problem_set(&c->problem, -EINVAL,
                           "only a fixed counter counts this event, and that takes no %s",
                           terms->at[0].name);
    return r;
}

int custom_event_modify(struct custom_event *c, const struct event_modifiers *modifiers) {
    struct resolution *res = c->res;
    if (res->counted_on == ON_UNCORE &&
        (modifiers->exclude_user || modifiers->exclude_kernel || modifiers->terms.n > 0))
        return problem_set(&c->problem, -EINVAL,
                           "%s is shared by several CPUs and takes no modifiers", res->pmu);
    if (modifiers->terms.n > 0 && res->n_terms > 0 && host_core_is_arm(c->resolver->type))
        return problem_set(&c->problem, -EINVAL, "%s needs a single event of an x86 core's PMU",
                           modifiers->terms.at[0].name);
    for (struct resolved_term *t = res->terms; t < res->terms + res->n_terms; t++) {
        t->event.exclude_user = modifiers->exclude_user;
        t->event.exclude_kernel = modifiers->exclude_kernel;
    }
    int r = custom_event_amend(c, &modifiers->terms);
    if (r >= 0 && modifiers->has_lone_e && res->n_terms > 0 && c->resolver->type->pmu &&
        !(res->terms[0].event.config & X86_COUNTER_MASK_BITS))
        return problem_set(&c->problem, -EINVAL,
                           "without a counter mask, e may be perf's \"exclusive\", which memstall "
                           "does not do; for an edge, write e=1");
    return r;
}

int custom_event_check(struct custom_event *c) {
    const struct plan_event *event = &c->res->terms[0].event;
    const struct host_core_type *type = c->resolver->type;
    if (c->res->counted_on != ON_CORE || c->res->n_terms != 1 || !type->pmu ||
        !host_core_is_intel(type))
        return 0;
    if (c->needs_response && event->config1 == 0)
        return problem_set(&c->problem, -EINVAL,
                           "%s counts nothing until offcore_rsp says which requests and responses; "
                           "name an event that has them",
                           c->text);
    /* Intel's manual, "Load Latency Performance Monitoring Facility": it needs PEBS to be on. */
    uint64_t selector = event->config & X86_SELECTOR_BITS;
    if (event->config1 != 0 && (selector == INTEL_LOAD_LATENCY || selector == ATOM_LOAD_LATENCY))
        return problem_set(&c->problem, -EINVAL,
                           "%s is a load-latency event, which counts only the few loads that are "
                           "being sampled; use `perf mem` for it",
                           c->text);
    return 0;
}
