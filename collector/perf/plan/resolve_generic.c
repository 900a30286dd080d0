#include "collector/perf/plan/resolve_generic.h"

#include "collector/perf/plan/entry_choice.h"

#define ARM_INST_RETIRED 0x08
#define ARM_CPU_CYCLES 0x11

/* Of the kernel's generic events, only cycles and instructions mean the same on every CPU. */
static void resolve_base(const struct resolver *r, bool cycles, struct resolution *res) {
    const struct host_pmu *pmu = r->type->pmu;
    res->formula.fidelity = FIDELITY_DIRECT;
    res->formula.note = "A generic event, which means the same on every CPU.";
    if (pmu && host_core_is_arm(r->type)) {
        resolution_add_term(res, cycles ? "CPU_CYCLES" : "INST_RETIRED", pmu->type,
                            cycles ? ARM_CPU_CYCLES : ARM_INST_RETIRED, 1);
        return;
    }
    uint64_t config = cycles ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_HW_INSTRUCTIONS;
    if (pmu && r->host->n_core_types > 1)
        config |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
    resolution_add_term(res, cycles ? "cpu-cycles" : "instructions", PERF_TYPE_HARDWARE, config, 1);
}

/* NULL unless the CPU advertises architectural events that count the signal. */
static const struct catalog_entry *find_architectural(const struct resolver *r, enum signal_id id) {
    if (!r->type->pmu || !resolver_has_architectural_events(r))
        return NULL;
    enum architecture architecture =
        host_core_is_arm(r->type) ? ARCHITECTURE_ARM : ARCHITECTURE_INTEL;
    const struct catalog_entry *entry =
        entry_first_applying(r, catalog_architectural(r->catalog, architecture, id));
    return entry && entry_is_countable(r, entry) ? entry : NULL;
}

static void reject_unknown(const struct resolver *r, struct resolution *res) {
    const struct host_pmu *pmu = r->type->pmu;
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
}

void resolve_generic(const struct resolver *resolver, enum signal_id id, struct resolution *res) {
    const struct catalog_entry *entry = find_architectural(resolver, id);
    if (id == SIGNAL_CYCLES || id == SIGNAL_INSTRUCTIONS)
        resolve_base(resolver, id == SIGNAL_CYCLES, res);
    else if (entry)
        resolve_entry(resolver, entry, res);
    else
        reject_unknown(resolver, res);
}
