#include "collector/perf/health/misplaced.h"

#define ENOUGH_EVENTS 1e4
#define ENOUGH_NS 1e8
/* Bounds on DRAM loads over L3 misses. Other sockets' caches may serve nearly all the misses. */
#define LEAST_DRAM_SHARE 0.01
#define MOST_DRAM_SHARE_IN_GROUP 1.5
#define MOST_DRAM_SHARE 8
/* A load that misses L3 leaves the core waiting for far more cycles than this. */
#define LEAST_STALLS_PER_MISS 0.01

/* Rates from different slices can be compared only on a busy CPU, and then only roughly. */
static bool can_compare_slices(const struct cpu_counters *cpu, const struct observation *a,
                               const struct observation *b) {
    bool is_busy = cpu->busy_ns >= (int64_t)cpu->period_ns / 2;
    return is_busy && MIN(a->counted_ns, b->counted_ns) >= ENOUGH_NS;
}

/* NULL unless the signal is open and has no fault. */
static const struct formula *usable_formula(const struct plan *plan, const struct cpu_counters *cpu,
                                            const enum signal_fault *faults, enum signal_id id) {
    size_t signal = plan_find_signal(plan, id);
    if (signal == PLAN_NO_SIGNAL || faults[signal] != FAULT_NONE)
        return NULL;
    return cpu->set->formulas[signal].group >= 0 ? &cpu->set->formulas[signal] : NULL;
}

static bool dram_loads_are_off(const struct plan *plan, const struct cpu_counters *cpu,
                               bool in_one_group, bool were_off) {
    struct observation misses = cpu_counters_observed(cpu, plan, SIGNAL_L3_MISSES);
    struct observation local = cpu_counters_observed(cpu, plan, SIGNAL_L3_LOCAL_DRAM_LOADS);
    struct observation remote = cpu_counters_observed(cpu, plan, SIGNAL_L3_REMOTE_DRAM_LOADS);
    if (!(in_one_group || can_compare_slices(cpu, &misses, &local)) ||
        MAX(misses.count, local.count + remote.count) < ENOUGH_EVENTS)
        return were_off;
    double most = in_one_group ? MOST_DRAM_SHARE_IN_GROUP : MOST_DRAM_SHARE;
    double dram = observed_rate(&local) + observed_rate(&remote), all = observed_rate(&misses);
    return local.count <= 0 || dram > most * all || dram < LEAST_DRAM_SHARE * all;
}

static bool stalls_are_missing(const struct plan *plan, const struct cpu_counters *cpu) {
    struct observation misses = cpu_counters_observed(cpu, plan, SIGNAL_L3_MISSES);
    struct observation stalls = cpu_counters_observed(cpu, plan, SIGNAL_MEMORY_STALL_CYCLES);
    return misses.count >= ENOUGH_EVENTS && can_compare_slices(cpu, &misses, &stalls) &&
           observed_rate(&stalls) < LEAST_STALLS_PER_MISS * observed_rate(&misses);
}

bool events_are_misplaced(const struct plan *plan, const struct cpu_counters *cpu,
                          const enum signal_fault *faults, bool was_misplaced) {
    const struct formula *misses = usable_formula(plan, cpu, faults, SIGNAL_L3_MISSES);
    const struct formula *local = usable_formula(plan, cpu, faults, SIGNAL_L3_LOCAL_DRAM_LOADS);
    const struct formula *stalls = usable_formula(plan, cpu, faults, SIGNAL_MEMORY_STALL_CYCLES);
    if (!misses)
        return false;
    if (local && local->may_be_misplaced &&
        dram_loads_are_off(plan, cpu, misses->group == local->group, was_misplaced))
        return true;
    return stalls && stalls->may_be_misplaced && stalls_are_missing(plan, cpu);
}
