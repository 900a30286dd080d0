#include "collector/perf/plan/resolve_table.h"

#include <inttypes.h>

#include "collector/perf/plan/encode.h"

const struct event_table *resolver_table(const struct resolver *resolver) {
    if (!resolver->tables)
        return NULL;
    const struct catalog_core *known = resolver->known;
    const char *pmu = resolver->type->pmu ? resolver->type->pmu->name : "cpu";
    struct table_cpu cpu = {.is_hybrid = starts_with(pmu, "cpu_")};
    snprintf(cpu.id, sizeof(cpu.id), "%s", resolver->type->id);
    snprintf(cpu.microarch, sizeof(cpu.microarch), "%s", known ? known->microarch : "");
    /* A CPU with only E-cores has a plain PMU, and the events of a hybrid's cpu_atom. */
    snprintf(cpu.pmu, sizeof(cpu.pmu), "%s", known && !cpu.is_hybrid ? known->pmu : pmu);
    return event_tables_read(resolver->tables, &cpu);
}

/* Whether all the host's PMUs that `pattern` matches are of the uncore event's kind. */
static bool is_of_pmus(const struct host *host, const struct table_event *event,
                       const char *pattern) {
    for (const struct host_pmu *pmu = host->pmus; pmu < host->pmus + host->n_pmus; pmu++)
        if (host_pmu_matches(pmu, pattern) && !host_pmu_matches(pmu, event->pmu))
            return false;
    return event->pmu[0];
}

/* Leaves *ret NULL if there is none. */
static int find_event(struct custom_event *c, const char *name, const char *pmu,
                      const struct table_event **ret) {
    const struct event_table *table = resolver_table(c->resolver);
    const struct table_event *found = NULL;
    for (size_t i = 0; table && i < table->n_events; i++) {
        const struct table_event *event = &table->events[i];
        if (!event_names_equal(name, event->name) ||
            (pmu && !is_of_pmus(c->resolver->host, event, pmu)))
            continue;
        if (found &&
            (strcmp(found->terms, event->terms) != 0 || strcmp(found->pmu, event->pmu) != 0))
            return problem_set(&c->problem, -EINVAL,
                               "the event tables have %s twice, as %s/%s/ and as %s/%s/; write the "
                               "one that you mean",
                               name, found->pmu[0] ? found->pmu : "cpu", found->terms,
                               event->pmu[0] ? event->pmu : "cpu", event->terms);
        found = event;
    }
    *ret = found;
    return 0;
}

static int resolve_uncore_event(struct custom_event *c, const struct table_event *event,
                                const char *pmu, const struct event_terms *others) {
    struct event_terms terms;
    int r = event_terms_parse(event->terms, &terms, &c->problem);
    for (size_t i = 0; r >= 0 && others && i < others->n; i++)
        r = event_terms_set(&terms, &others->at[i], &c->problem);
    if (r < 0)
        return r;
    _cleanup_(buffer_done) struct buffer text = {0};
    for (size_t i = 0; i < terms.n; i++)
        buffer_printf(&text, "%s%s=%#" PRIx64, i ? "," : "", terms.at[i].name, terms.at[i].value);
    return text.failed ? -ENOMEM : custom_event_on_uncore(c, pmu ?: event->pmu, text.data ?: "");
}

/* Intel lists the counters with SMT. Without, an event that may use all of those may use the rest
 * too, unless the table has a list for that case. */
static uint32_t allowed_counters(const struct resolver *resolver, const struct table_event *event) {
    const struct catalog_core *known = resolver->known;
    if (resolver->host->smt || resolver->host->under_hypervisor)
        return event->counters;
    if (event->counters_no_smt)
        return event->counters_no_smt;
    bool has_more = known && known->general_counters_no_smt > known->general_counters_smt;
    return has_more && event->counters == (1U << known->general_counters_smt) - 1 ? 0
                                                                                  : event->counters;
}

static int resolve_core_event(struct custom_event *c, const struct table_event *found) {
    const struct resolver *resolver = c->resolver;
    if (!resolver->type->pmu)
        return resolve_reject_no_pmu(resolver, c->res);
    if (resolver->is_named_model)
        return problem_set(&c->problem, -EINVAL,
                           "this virtual machine has a named CPU model, so its hardware may be a "
                           "later CPU, with another table; give it the host's own model (QEMU: "
                           "-cpu host, libvirt: host-passthrough)");
    struct plan_event *event = custom_event_only(c);
    event->counters = allowed_counters(resolver, found);
    c->needs_response = event_names_equal(found->name, "OFFCORE_RESPONSE");
    struct problem cause;
    int r = encode_terms(resolver->kernel, resolver->type->pmu, found->terms, event,
                         &c->res->terms[0].factor, &cause);
    if (r == -EINVAL)
        return problem_set(&c->problem, r, "%s is %s, which may take a newer kernel: %s",
                           found->name, found->terms, cause.text);
    return r;
}

int resolve_table_name(struct custom_event *c, const char *name, const char *pmu,
                       const struct event_terms *others) {
    const struct table_event *event = NULL;
    int r = find_event(c, name, pmu, &event);
    if (!event)
        return r < 0 ? r : -ENOENT;
    if (event->obstacle[0])
        return problem_set(&c->problem, -EINVAL, "%s cannot be counted: %s", event->name,
                           event->obstacle);
    return event->pmu[0] ? resolve_uncore_event(c, event, pmu, others)
                         : resolve_core_event(c, event);
}

int resolve_table_explain_unknown(struct custom_event *c, const char *name) {
    const struct event_table *table = resolver_table(c->resolver);
    const struct problem libpfm = c->problem;
    if (!table)
        return problem_set(&c->problem, -ENOENT,
                           "%s; for all the vendor's names, set event_tables to a folder of perf's "
                           "or Intel's event files",
                           libpfm.text);
    if (table->n_events == 0)
        return problem_set(&c->problem, -ENOENT, "event_tables: %s", table->problem.text);
    return problem_set(&c->problem, -ENOENT,
                       "event_tables has no event %s for this CPU, and %s; `memstall events "
                       "--native` lists the names",
                       name, libpfm.text);
}
