#include "collector/perf/cross_check.h"

#define ENOUGH_EVENTS 1e4
#define ENOUGH_NS 1e8
#define LEAST_DRAM_SHARE 0.01 /* the rest of the misses may be served by other sockets' caches */
#define LEAST_STALLS_PER_MISS 0.01
#define REOPEN_FIRST 4U /* periods; the wait then doubles */
#define REOPEN_EVERY 256U

/* Rates from different turns are comparable only on a busy CPU, and then only roughly. */
static double most_dram_share(const struct station *station, bool is_same_group,
                              const struct observation *a, const struct observation *b) {
    if (is_same_group)
        return 1.5;
    bool is_busy = station->busy_ns >= (int64_t)station->span_ns / 2;
    return is_busy && MIN(a->counted_ns, b->counted_ns) >= ENOUGH_NS ? 8 : 0;
}

/* NULL unless the station counts the signal, and it is not withheld on every CPU anyway. */
static const struct formula *sound_source(const struct plan *plan, const struct station *station,
                                          enum signal_id id) {
    size_t signal = plan_find_signal(plan, id);
    if (signal == PLAN_NO_SIGNAL || station->shared_faults[signal] != FAULT_NONE)
        return NULL;
    return station->set->formulas[signal].group >= 0 ? &station->set->formulas[signal] : NULL;
}

/* Leaves the verdict as it is if the period says too little. */
static void compare(const struct plan *plan, struct station *station, bool is_same_group) {
    struct observation misses = station_seen(station, plan, SIGNAL_L3_MISSES);
    struct observation local = station_seen(station, plan, SIGNAL_L3_LOCAL_DRAM_LOADS);
    struct observation remote = station_seen(station, plan, SIGNAL_L3_REMOTE_DRAM_LOADS);
    double most = most_dram_share(station, is_same_group, &misses, &local);
    if (most <= 0 || MAX(misses.count, local.count + remote.count) < ENOUGH_EVENTS)
        return;
    double dram = observed_rate(&local) + observed_rate(&remote), all = observed_rate(&misses);
    station->is_misplaced = local.count <= 0 || dram > most * all || dram < LEAST_DRAM_SHARE * all;
}

/* A load that misses L3 leaves the core waiting for far longer than this. */
static bool lacks_stalls(const struct plan *plan, const struct station *station) {
    const struct formula *formula = sound_source(plan, station, SIGNAL_MEMORY_STALL_CYCLES);
    struct observation misses = station_seen(station, plan, SIGNAL_L3_MISSES);
    struct observation stalls = station_seen(station, plan, SIGNAL_MEMORY_STALL_CYCLES);
    return formula && formula->may_be_misplaced && misses.count >= ENOUGH_EVENTS &&
           most_dram_share(station, false, &misses, &stalls) > 0 &&
           observed_rate(&stalls) < LEAST_STALLS_PER_MISS * observed_rate(&misses);
}

void cross_check(const struct plan *plan, struct station *station) {
    const struct formula *misses = sound_source(plan, station, SIGNAL_L3_MISSES);
    const struct formula *local = sound_source(plan, station, SIGNAL_L3_LOCAL_DRAM_LOADS);
    if (misses && local && local->may_be_misplaced && !station->was_crowded)
        compare(plan, station, misses->group == local->group);
    else
        station->is_misplaced = false;
    station->is_misplaced |= misses && !station->was_crowded && lacks_stalls(plan, station);

    /* The kernel leaves an event on its last counter while it can, so only a new one is placed
     * afresh once the other program has gone. */
    unsigned n = station->is_misplaced ? station->misplaced_periods + 1 : 0;
    station->misplaced_periods = n;
    station->is_broken |= n >= REOPEN_FIRST && (powerof2(n) || n % REOPEN_EVERY == 0);
}
