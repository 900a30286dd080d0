#include "collector/perf/plan/resolution.h"

#include <math.h>
#include <stdarg.h>

void resolution_done(struct resolution *resolution) {
    free(TAKE_PTR(resolution->instances));
    resolution->n_instances = 0;
}

void resolution_add_term(struct resolution *res, const char *name, uint32_t type, uint64_t config,
                         double factor) {
    struct resolved_term *term = &res->terms[res->n_terms++];
    snprintf(term->event.name, sizeof(term->event.name), "%s", name);
    term->event.type = type;
    term->event.config = config;
    term->factor = factor;
}

void resolve_entry(const struct resolver *resolver, const struct catalog_entry *entry,
                   struct resolution *resolution) {
    const struct host_pmu *pmu = resolver->type->pmu;
    resolution->formula.fidelity = entry->fidelity;
    resolution->formula.note = entry->note;
    resolution->n_terms = 0;
    if (entry->fidelity == FIDELITY_UNSUPPORTED)
        resolution_reject(resolution, STATUS_UNSUPPORTED, "%s", entry->note ?: "");
    for (size_t i = 0; i < entry->n_events; i++) {
        const struct catalog_event *e = &entry->events[i];
        resolution_add_term(resolution, e->name, pmu ? pmu->type : PERF_TYPE_RAW, e->config,
                            e->factor);
        resolution->terms[i].event.config1 = e->config1;
    }
}

int resolution_reject(struct resolution *resolution, enum signal_status status, const char *format,
                      ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(resolution->formula.reason, sizeof(resolution->formula.reason), format, args);
    va_end(args);
    resolution->formula.status = status;
    return 0;
}

int resolve_reject_no_pmu(const struct resolver *resolver, struct resolution *resolution) {
    return resolution_reject(
        resolution, STATUS_NO_PMU, "%s",
        resolver->host->under_hypervisor
            ? "this virtual machine has no PMU; have the hypervisor expose "
              "one (QEMU: -cpu host,pmu=on), or use an instance type with one"
            : "the kernel found no PMU on this CPU; in a virtual machine, have "
              "the hypervisor expose one, and otherwise see `dmesg | grep -i "
              "pmu` and the firmware's settings");
}

int resolve_reject_unmatched(const struct resolver *resolver, const char *pattern,
                             struct resolution *resolution) {
    return resolution_reject(resolution, STATUS_NO_PMU,
                             resolver->host->imagined
                                 ? "only the machine itself can tell whether it has the PMU %s"
                                 : "no PMU matches %s; `memstall doctor` lists those of this host",
                             pattern);
}

static void check_core_events(const struct resolver *r, struct resolution *res) {
    if (!r->type->pmu) {
        resolve_reject_no_pmu(r, res);
        return;
    }
    for (const struct resolved_term *t = res->terms; t < res->terms + res->n_terms; t++)
        if (t->event.type == r->type->pmu->type && resolver_lacks_event(r, t->event.config)) {
            resolution_reject(res, STATUS_UNSUPPORTED,
                              host_core_is_arm(r->type)
                                  ? "the PMU does not advertise %s, which would count zero; "
                                    "emulators and hypervisors often offer only some events"
                                  : "%s has a unit mask above 0xff, which this kernel or "
                                    "hypervisor would cut short; it takes Linux 6.11",
                              t->event.name);
            res->formula.fidelity = FIDELITY_UNSUPPORTED;
            res->n_terms = 0;
        }
}

static void describe_events(struct resolution *res) {
    char *text = res->formula.event;
    size_t size = sizeof(res->formula.event), used = 0;
    text[0] = '\0';
    for (size_t i = 0; i < res->n_terms && used < size; i++) {
        double factor = fabs(res->terms[i].factor);
        const char *sign = res->terms[i].factor < 0 ? " - " : " + ";
        used += (size_t)snprintf(text + used, size - used, "%s%s", i ? sign : "",
                                 res->terms[i].event.name);
        if (factor != 1 && used < size)
            used += (size_t)snprintf(text + used, size - used, factor < 1 ? " / %g" : " * %g",
                                     factor < 1 ? 1 / factor : factor);
    }
}

void resolve_finish(const struct resolver *resolver, struct resolution *resolution) {
    struct formula *formula = &resolution->formula;
    bool on_core = resolution->counted_on == ON_CORE || resolution->counted_on == ON_NORTHBRIDGE;
    if (on_core && formula->status == STATUS_COUNTING)
        check_core_events(resolver, resolution);
    if (resolution->n_terms == 0)
        formula->fidelity = FIDELITY_UNSUPPORTED;
    formula->note = formula->note ?: "";
    formula->group = -1;
    describe_events(resolution);
}
