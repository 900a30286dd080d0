#include "collector/perf/plan/resolve_catalog.h"

#include <limits.h>

#include "collector/perf/plan/encode.h"

#define ARM_INST_RETIRED 0x08
#define ARM_CPU_CYCLES 0x11

static const struct {
    const char *name, *note;
    uint64_t config;
} software_events[SIGNAL_COUNT] = {
    [SIGNAL_PAGE_FAULTS] = {"page-faults", "Counted by the kernel.", PERF_COUNT_SW_PAGE_FAULTS},
    [SIGNAL_MAJOR_PAGE_FAULTS] = {"major-faults", "Counted by the kernel.",
                                  PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    [SIGNAL_CONTEXT_SWITCHES] = {"context-switches", "Counted by the kernel.",
                                 PERF_COUNT_SW_CONTEXT_SWITCHES},
    [SIGNAL_MIGRATIONS] = {"cpu-migrations", "Counted by the kernel, on the CPU that is moved to.",
                           PERF_COUNT_SW_CPU_MIGRATIONS},
};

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

static int encode_instance(const struct resolver *resolver, const struct catalog_entry *entry,
                           const struct host_pmu *pmu, struct resolution *res,
                           struct problem *problem) {
    struct resolved_instance *instance = &res->instances[res->n_instances];
    instance->pmu = pmu;
    for (size_t i = 0; i < entry->n_events; i++) {
        struct resolved_term *term = &instance->terms[i];
        double scale;
        memcpy(term, &res->terms[i], sizeof(*term));
        int r = encode_terms(resolver->kernel, pmu, entry->events[i].terms, &term->event, &scale,
                             problem);
        if (r < 0)
            return r;
        term->factor *= scale;
    }
    res->n_instances++;
    return 0;
}

static bool is_loaded(const struct resolver *resolver, const char *module) {
    char path[PATH_MAX];
    uint64_t inode;
    snprintf(path, sizeof(path), "%s/module/%s", resolver->kernel->sysfs, module);
    return resolver->kernel->ops->inode(resolver->kernel, path, &inode) >= 0;
}

static int reject_missing(const struct resolver *resolver, const struct catalog_entry *entry,
                          struct resolution *res) {
    if (resolver->host->under_hypervisor)
        return resolution_reject(res, STATUS_NO_PMU,
                                 "there is no %s PMU; virtual machines are not given the counters "
                                 "of a socket, so count them on the host",
                                 entry->pmu);
    if (entry->module && is_loaded(resolver, entry->module))
        return resolution_reject(res, STATUS_NO_PMU,
                                 "there is no %s PMU, although the kernel module %s is loaded; "
                                 "this CPU lacks it, or it takes a newer kernel",
                                 entry->pmu, entry->module);
    if (entry->module)
        return resolution_reject(res, STATUS_NO_PMU,
                                 "there is no %s PMU; the kernel module %s provides it: run "
                                 "`modprobe %s` and reload (virtual machines and old kernels have "
                                 "none)",
                                 entry->pmu, entry->module, entry->module);
    return resolve_reject_unmatched(resolver, entry->pmu, res);
}

static int try_entry(const struct resolver *resolver, const struct catalog_entry *entry,
                     struct resolution *res) {
    const struct host *host = resolver->host;
    resolve_entry(resolver, entry, res);
    snprintf(res->pmu, sizeof(res->pmu), "%s", entry->pmu);
    res->pmu_counters = entry->pmu_counters;
    res->n_instances = 0;

    /* A glob may also match PMUs that lack the event, which are skipped. Under a plain name every
     * instance must have it, or the sum would be too low. */
    bool is_glob = strpbrk(entry->pmu, "*?["), failed = false;
    struct problem problem = {0};
    for (const struct host_pmu *pmu = host->pmus; pmu < host->pmus + host->n_pmus; pmu++) {
        if (pmu->kind != PMU_SHARED || !host_pmu_matches(pmu, entry->pmu))
            continue;
        int r = encode_instance(resolver, entry, pmu, res, &problem);
        if (r < 0 && r != -EINVAL)
            return r;
        failed |= r < 0;
    }
    if (failed && (!is_glob || res->n_instances == 0)) {
        res->n_instances = res->n_terms = 0;
        return resolution_reject(res, STATUS_UNSUPPORTED, "%s", problem.text);
    }
    if (res->n_instances > 0) {
        memcpy(res->terms, res->instances[0].terms, sizeof(res->terms));
        return 0;
    }
    for (size_t i = 0; i < res->n_terms; i++)
        res->terms[i].factor *= entry->events[i].scale;
    return host->imagined ? 0 : reject_missing(resolver, entry, res);
}

int resolve_uncore(const struct resolver *resolver, const struct catalog_entry *entry,
                   struct resolution *resolution) {
    resolution->counted_on = ON_UNCORE;
    resolution->instances = calloc(resolver->host->n_pmus + 1, sizeof(*resolution->instances));
    if (!resolution->instances)
        return -ENOMEM;
    const struct resolution blank = *resolution;
    int r = try_entry(resolver, entry, resolution);

    /* If the host has no alternative either, the first entry's reason is reported. */
    while (r >= 0 && resolution->formula.status != STATUS_COUNTING && (entry = entry->otherwise)) {
        struct resolution other = blank;
        r = entry->pmu ? try_entry(resolver, entry, &other) : 0;
        if (other.n_instances > 0)
            *resolution = other;
    }
    return r;
}

static bool has_event(const struct catalog_entry *entry, const struct catalog_event *event) {
    for (const struct catalog_event *e = entry->events; e < entry->events + entry->n_events; e++)
        if (e->config == event->config && e->config1 == event->config1 &&
            e->factor == event->factor)
            return true;
    return false;
}

static bool has_same_events(const struct catalog_entry *a, const struct catalog_entry *b) {
    bool is_same = a->n_events == b->n_events;
    for (size_t i = 0; is_same && i < a->n_events; i++)
        is_same = has_event(b, &a->events[i]);
    return is_same;
}

static const struct catalog_entry *find_entry(const struct catalog *catalog,
                                              const struct catalog_core *core, int id,
                                              const char *preset) {
    const struct catalog_preset *found = preset ? catalog_find_preset(catalog, core, preset) : NULL;
    if (found && found->entry)
        return found->entry;
    return &core->entries[found ? found->signal : id];
}

/* KVM hands a guest's event codes to the hardware as they are, and a named model runs on any later
 * CPU of its vendor. So only events that all of those share are sure to mean what they should.
 * Checks `preset` if it is given, and otherwise the signal `id`. */
static void check_successors(const struct resolver *r, int id, const char *preset,
                             struct resolution *res) {
    if (!r->known || !r->is_named_model || res->counted_on != ON_CORE ||
        res->formula.status != STATUS_COUNTING)
        return;
    const struct catalog_entry *own = find_entry(r->catalog, r->known, id, preset);
    const struct catalog_core *later = r->known->successor;
    while (later && has_same_events(own, find_entry(r->catalog, later, id, preset)))
        later = later->successor;
    if (later)
        resolution_reject(res, STATUS_UNSUPPORTED,
                          "this virtual machine has a named CPU model, so its hardware may be a "
                          "later CPU, where other events count this; give it the host's own model "
                          "(QEMU: -cpu host, libvirt: host-passthrough)");
}

/* Of the kernel's generic events, only cycles and instructions mean the same on every CPU. */
static void resolve_generic(const struct resolver *r, enum signal_id id, struct resolution *res) {
    const struct host_pmu *pmu = r->type->pmu;
    bool cycles = id == SIGNAL_CYCLES;
    if (!cycles && id != SIGNAL_INSTRUCTIONS) {
        /* The catalog knows a hybrid CPU's core types by their PMUs. */
        bool is_hybrid = r->type->is_mixed || catalog_match(r->catalog, r->type->id, "cpu_core");
        res->formula.note =
            is_hybrid ? "No PMU tells this CPU's core types apart, and their events differ."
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
    ret->counted_on = ret->scope == SCOPE_CPU ? ON_CORE : ON_NORTHBRIDGE;
    if (signal_is_software(id)) {
        ret->counted_on = ON_EACH_CPU;
        ret->formula.fidelity = FIDELITY_DIRECT;
        ret->formula.note = software_events[id].note;
        snprintf(ret->pmu, sizeof(ret->pmu), "software");
        add_term(ret, software_events[id].name, PERF_TYPE_SOFTWARE, software_events[id].config, 1);
    } else if (!entry)
        resolve_generic(resolver, id, ret);
    else if (entry->pmu && entry->n_events > 0)
        r = resolve_uncore(resolver, entry, ret);
    else
        resolve_entry(resolver, entry, ret);
    check_successors(resolver, id, NULL, ret);
    resolve_finish(resolver, ret);
    return r;
}

int resolve_preset(const struct resolver *resolver, const struct catalog_preset *preset,
                   struct resolution *ret) {
    int r = 0;
    if (preset->entry)
        resolve_entry(resolver, preset->entry, ret);
    else
        r = resolve_builtin(resolver, (enum signal_id)preset->signal, ret);
    check_successors(resolver, preset->signal, preset->name, ret);
    return r;
}
