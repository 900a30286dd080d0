#include "collector/perf/plan/resolve_catalog.h"

#include "collector/perf/plan/entry_choice.h"
#include "collector/perf/plan/resolve_generic.h"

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

int resolve_builtin(const struct resolver *resolver, enum signal_id id, struct resolution *ret) {
    const struct catalog_entry *entry =
        resolver->known ? entry_choose(resolver, &resolver->known->entries[id]) : NULL;
    int r = 0;
    ret->scope = signal_definitions[id].scope;
    ret->counted_on = ret->scope == SCOPE_CPU ? ON_CORE : ON_NORTHBRIDGE;
    if (signal_is_software(id)) {
        ret->counted_on = ON_EACH_CPU;
        ret->formula.fidelity = FIDELITY_DIRECT;
        ret->formula.note = software_events[id].note;
        snprintf(ret->pmu, sizeof(ret->pmu), "software");
        resolution_add_term(ret, software_events[id].name, PERF_TYPE_SOFTWARE,
                            software_events[id].config, 1);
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
        resolve_entry(resolver, entry_choose(resolver, preset->entry), ret);
    else
        r = resolve_builtin(resolver, (enum signal_id)preset->signal, ret);
    check_successors(resolver, preset->signal, preset->name, ret);
    return r;
}
