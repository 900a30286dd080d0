#include "collector/perf/plan/resolve.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    ARM_L1D_CACHE_REFILL = 0x03,
    ARM_L1D_CACHE = 0x04,
    ARM_INST_RETIRED = 0x08,
    ARM_CPU_CYCLES = 0x11,
    ARM_LISTED_RANGES = 0x403f, /* a PMU can advertise only events made of these bits */
};

static const struct {
    const char *name, *note;
    uint64_t config;
} kernel_signals[SIGNAL_COUNT] = {
    [SIGNAL_PAGE_FAULTS] = {"page-faults", "Counted by the kernel.", PERF_COUNT_SW_PAGE_FAULTS},
    [SIGNAL_MAJOR_PAGE_FAULTS] = {"major-faults", "Counted by the kernel.",
                                  PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    [SIGNAL_CONTEXT_SWITCHES] = {"context-switches", "Counted by the kernel.",
                                 PERF_COUNT_SW_CONTEXT_SWITCHES},
    [SIGNAL_MIGRATIONS] = {"cpu-migrations", "Counted by the kernel, on the CPU that is moved to.",
                           PERF_COUNT_SW_CPU_MIGRATIONS},
};

void resolution_done(struct resolution *resolution) {
    free(TAKE_PTR(resolution->instances));
    resolution->n_instances = 0;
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

static const struct catalog_core *identify(const struct catalog *catalog,
                                           const struct host_core_type *type) {
    /* Arm's PMUs go by many names in sysfs. */
    const char *pmu = host_core_is_arm(type) ? "armv8_pmuv3" : type->pmu ? type->pmu->name : "cpu";
    return type->id[0] ? catalog_match(catalog, type->id, pmu) : NULL;
}

/* Kinds of core that the catalog cannot tell apart are told apart by their PMUs. */
static void name_microarch(struct resolver *r, size_t index) {
    const char *name = r->known ? r->known->microarch : "generic";
    bool alone = true;
    for (size_t i = 0; i < r->host->n_core_types; i++) {
        const struct host_core_type *other = &r->host->core_types[i];
        alone &= i == index || !other->pmu || identify(r->catalog, other) != r->known;
    }
    const char *suffix = r->type->pmu ? r->type->pmu->name : "no_pmu";
    size_t size = sizeof(r->microarch);
    if (alone)
        snprintf(r->microarch, size, "%s", name);
    else if (snprintf(r->microarch, size, "%s-%s", name, suffix) >= (int)size)
        snprintf(r->microarch, size, "%.24s-%zu", name, index);
}

static int note_advertised(void *context, const char *name, const char *terms) {
    (void)name;
    uint64_t *advertised = context;
    uint64_t code = strncmp(terms, "event=", 6) == 0 ? strtoull(terms + 6, NULL, 0) : UINT64_MAX;
    if (!(code & ~(uint64_t)ARM_LISTED_RANGES))
        advertised[code > 63] |= 1ULL << code % 64;
    return 0;
}

int resolver_init(struct resolver *resolver, struct kernel *kernel, const struct host *host,
                  const struct catalog *catalog, size_t core_type) {
    const struct host_core_type *type = &host->core_types[core_type];
    *resolver = (struct resolver){kernel, host, catalog, type, identify(catalog, type)};
    name_microarch(resolver, core_type);
    if (!type->pmu || !host_core_is_arm(type))
        return resolver_read_trust(resolver);
    return host_pmu_list_events(kernel, type->pmu, note_advertised, resolver->advertised);
}

/* An Arm PMU counts zero for an event that it lacks. It has no way to advertise most event numbers,
 * so those are believed where it advertises cache events, as real cores do and emulators do not. */
static bool arm_vouches_for(const struct resolver *r, uint64_t code) {
    if (code & ~(uint64_t)ARM_LISTED_RANGES)
        return r->advertised[0] >> ARM_L1D_CACHE & r->advertised[0] >> ARM_L1D_CACHE_REFILL & 1;
    return r->advertised[code > 63] >> code % 64 & 1;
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
    if (!host_core_is_arm(r->type) || r->host->imagined)
        return;
    for (const struct resolved_term *t = res->terms; t < res->terms + res->n_terms; t++)
        if (t->event.type == r->type->pmu->type && !arm_vouches_for(r, t->event.config)) {
            resolution_reject(
                res, STATUS_UNSUPPORTED,
                "the PMU does not advertise %s, which would count zero; emulators and "
                "hypervisors often offer only some events",
                t->event.name);
            res->formula.fidelity = FIDELITY_UNSUPPORTED;
            res->n_terms = 0;
        }
}

static void describe_events(struct resolution *res) {
    char *text = res->formula.event;
    size_t size = sizeof(res->formula.event), used = 0;
    for (size_t i = 0; i < res->n_terms && used < size; i++) {
        double factor = res->terms[i].factor;
        const char *sign = factor < 0 ? (i ? " - " : "-") : (i ? " + " : "");
        used += (size_t)snprintf(text + used, size - used, "%s%s", sign, res->terms[i].event.name);
        factor = MAX(factor, -factor);
        if (factor != 1 && used < size)
            used += (size_t)snprintf(text + used, size - used, factor < 1 ? " / %g" : " * %g",
                                     factor < 1 ? 1 / factor : factor);
    }
}

void resolve_finish(const struct resolver *resolver, struct resolution *resolution) {
    struct formula *formula = &resolution->formula;
    bool on_core = resolution->place == PLACE_CORE || resolution->place == PLACE_NORTHBRIDGE;
    if (on_core && formula->status == STATUS_COUNTING)
        check_core_events(resolver, resolution);
    if (resolution->n_terms == 0)
        formula->fidelity = FIDELITY_UNSUPPORTED;
    formula->note = formula->note ?: "";
    formula->group = -1;
    describe_events(resolution);
}

static void add_term(struct resolution *res, const char *name, uint32_t type, uint64_t config,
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
        add_term(resolution, e->name, pmu ? pmu->type : PERF_TYPE_RAW, e->config, e->factor);
        resolution->terms[i].event.config1 = e->config1;
    }
}

/* Of the kernel's generic events, only cycles and instructions mean the same on every CPU. */
static void resolve_generic(const struct resolver *r, enum signal_id id, struct resolution *res) {
    const struct host_pmu *pmu = r->type->pmu;
    bool cycles = id == SIGNAL_CYCLES;
    if (!cycles && id != SIGNAL_INSTRUCTIONS) {
        /* The catalog knows a hybrid's kinds of core by their PMUs. */
        bool is_hybrid = r->type->is_mixed || catalog_match(r->catalog, r->type->id, "cpu_core");
        res->formula.note =
            is_hybrid ? "No PMU tells this CPU's kinds of core apart, and their events differ."
                      : "This CPU is not in the catalog, and no generic event surely means this.";
        if (!pmu && (res->scope == SCOPE_CPU || is_hybrid))
            resolve_reject_no_pmu(r, res);
        else
            resolution_reject(res, STATUS_UNSUPPORTED,
                              "this CPU (%s) is not in the catalog; count its own events as custom "
                              "signals, which `memstall events --native` helps to find",
                              r->type->id[0] ? r->type->id : "unidentified");
        return;
    }
    res->formula.fidelity = FIDELITY_DIRECT;
    res->formula.note = "A generic event, which means the same on every CPU.";
    if (pmu && host_core_is_arm(r->type)) {
        add_term(res, cycles ? "CPU_CYCLES" : "INST_RETIRED", pmu->type,
                 cycles ? ARM_CPU_CYCLES : ARM_INST_RETIRED, 1);
        return;
    }
    uint64_t config = cycles ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_HW_INSTRUCTIONS;
    if (pmu && r->host->n_core_types > 1)
        config |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
    add_term(res, cycles ? "cpu-cycles" : "instructions", PERF_TYPE_HARDWARE, config, 1);
}

int resolve_builtin(const struct resolver *resolver, enum signal_id id, struct resolution *ret) {
    const struct catalog_entry *entry = resolver->known ? &resolver->known->entries[id] : NULL;
    int r = 0;
    ret->scope = signal_definitions[id].scope;
    ret->place = ret->scope == SCOPE_CPU ? PLACE_CORE : PLACE_NORTHBRIDGE;
    if (kernel_signals[id].name) {
        ret->place = PLACE_PER_CPU;
        ret->formula.fidelity = FIDELITY_DIRECT;
        ret->formula.note = kernel_signals[id].note;
        snprintf(ret->pmu, sizeof(ret->pmu), "software");
        add_term(ret, kernel_signals[id].name, PERF_TYPE_SOFTWARE, kernel_signals[id].config, 1);
    } else if (!entry)
        resolve_generic(resolver, id, ret);
    else if (entry->pmu && entry->n_events > 0)
        r = resolve_shared(resolver, entry, ret);
    else
        resolve_entry(resolver, entry, ret);
    resolve_check_successors(resolver, id, NULL, ret);
    resolve_finish(resolver, ret);
    return r;
}
