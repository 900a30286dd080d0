/* From a few traits of some code to a rate for every signal. Parts add up to their whole, and no
 * two signals are equal unless they must be, so that one cannot pass for another. */
#include <math.h>

#include "tests/sim/internal.h"

#define LINE_BYTES 64

/* The shared side also sees prefetches, stores and code. */
static void fill_levels_from_l3(double l3, double *r) {
    r[SIGNAL_L3_ACCESSES] = l3 * 2.9;
    r[SIGNAL_L2_MISSES] = l3 * 3.4;
    r[SIGNAL_L2_FILLS] = l3 * 5.1;
    r[SIGNAL_L1D_MISSES] = l3 * 8.3;
    r[SIGNAL_L1I_MISSES] = l3 * 1.9;
    r[SIGNAL_SHARED_L3_MISSES] = l3 * 2.3;
    r[SIGNAL_SHARED_L3_ACCESSES] = l3 * 5.7;
}

/* Prefetches miss the L3 as often as loads do. */
static void fill_levels_apart(double l2, double l3, double prefetches, double *r) {
    r[SIGNAL_L3_ACCESSES] = l3 + (l2 - l3) * 0.8;
    r[SIGNAL_L2_MISSES] = l2;
    r[SIGNAL_L2_FILLS] = l2 + prefetches;
    r[SIGNAL_L1D_MISSES] = l2 * 2.4;
    r[SIGNAL_L1I_MISSES] = l2 * 0.55;
    r[SIGNAL_SHARED_L3_MISSES] = (l2 + prefetches) * l3 / l2;
    r[SIGNAL_SHARED_L3_ACCESSES] = l2 + prefetches;
}

static void fill_misses(const struct sim_profile *p, double *r) {
    double thousands = r[SIGNAL_INSTRUCTIONS] / 1000;
    double l3 = r[SIGNAL_L3_MISSES] = thousands * (p->l3_mpki ?: 2);
    if (p->l2_mpki)
        fill_levels_apart(thousands * p->l2_mpki, l3, thousands * p->prefetch_pki, r);
    else
        fill_levels_from_l3(l3, r);

    double remote = p->remote_share ?: 0.2;
    r[SIGNAL_L3_REMOTE_CACHE_LOADS] = l3 * 0.07;
    r[SIGNAL_L3_REMOTE_DRAM_LOADS] = l3 * 0.93 * remote;
    r[SIGNAL_L3_LOCAL_DRAM_LOADS] = l3 * 0.93 * (1 - remote);

    double walks = r[SIGNAL_DTLB_MISSES] = thousands * (p->dtlb_mpki ?: 0.4);
    r[SIGNAL_DTLB_L2_HITS] = walks * 6.1;
    r[SIGNAL_DTLB_WALK_CYCLES] = walks * 31;
    r[SIGNAL_ITLB_MISSES] = walks * 0.13;

    double lines = r[SIGNAL_SHARED_L3_MISSES];
    r[SIGNAL_DRAM_READ_BYTES] = lines * LINE_BYTES;
    r[SIGNAL_DRAM_WRITE_BYTES] = lines * 0.37 * LINE_BYTES;
    r[SIGNAL_DRAM_BYTES] = r[SIGNAL_DRAM_READ_BYTES] + r[SIGNAL_DRAM_WRITE_BYTES];
    r[SIGNAL_DRAM_LOCAL_REQUESTS] = lines * 1.37 * (1 - remote);
    r[SIGNAL_DRAM_REMOTE_REQUESTS] = lines * 1.37 * remote;
}

static void fill_stalls(const struct sim_profile *p, double *r) {
    double cycles = r[SIGNAL_DISPATCH_CYCLES] = r[SIGNAL_CYCLES];
    double waiting = r[SIGNAL_L3_MISSES] * 160;
    double stalled = r[SIGNAL_MEMORY_STALL_CYCLES] =
        p->stall_share ? 0.8 * cycles * p->stall_share
                       : 0.8 * cycles * waiting / (cycles + waiting);
    r[SIGNAL_DISPATCH_STALL_CYCLES] = stalled + 0.09 * cycles;
    r[SIGNAL_L1D_MISS_STALL_CYCLES] = stalled * 0.86;
    r[SIGNAL_L2_MISS_STALL_CYCLES] = stalled * 0.73;
    r[SIGNAL_L3_MISS_STALL_CYCLES] = stalled * 0.58;
    r[SIGNAL_FILL_BUFFER_BUSY_CYCLES] = stalled * 1.17;
    r[SIGNAL_FILL_BUFFER_OCCUPANCY_CYCLES] = stalled * 1.17 * (1.5 + waiting / cycles);
    r[SIGNAL_FILL_BUFFER_FULL_CYCLES] = stalled * 0.11;
}

void profile_rates(const struct sim_profile *p, double ghz, double rates[SIGNAL_COUNT]) {
    rates[SIGNAL_CYCLES] = ghz;
    rates[SIGNAL_INSTRUCTIONS] = ghz * (p->ipc ?: 1.2);
    rates[SIGNAL_LOADS] = rates[SIGNAL_INSTRUCTIONS] * 0.29;
    rates[SIGNAL_STORES] = rates[SIGNAL_INSTRUCTIONS] * 0.12;
    rates[SIGNAL_L1D_ACCESSES] = rates[SIGNAL_LOADS] + rates[SIGNAL_STORES];
    fill_misses(p, rates);
    fill_stalls(p, rates);
    rates[SIGNAL_PAGE_FAULTS] = (p->page_faults ?: 5000) / NS_PER_S;
    rates[SIGNAL_MAJOR_PAGE_FAULTS] = rates[SIGNAL_PAGE_FAULTS] * 0.03;
    rates[SIGNAL_MIGRATIONS] = 63 * M_SQRT2 / NS_PER_S; /* never in step with the slices */
}

/* TRAIT_COUNT for a signal that goes by time alone. */
static enum trait trait_of(int signal) {
    if (signal >= SIGNAL_DTLB_MISSES && signal <= SIGNAL_ITLB_MISSES)
        return TRAIT_TLB;
    if ((signal >= SIGNAL_L1D_MISSES && signal <= SIGNAL_ITLB_MISSES) ||
        (signal >= SIGNAL_L3_LOCAL_DRAM_LOADS && signal <= SIGNAL_L3_REMOTE_CACHE_LOADS) ||
        signal >= SIGNAL_PAGE_FAULTS)
        return TRAIT_CACHE;
    return TRAIT_COUNT;
}

void profile_work(const struct cpu *cpu, const struct sim_task *task, double work[SIGNAL_COUNT]) {
    double hook_ns = (double)task->pending_hook_ns;
    double ns = (double)(task->pending_ns - task->pending_stolen_ns) - hook_ns;
    for (int signal = 0; signal < SIGNAL_COUNT; signal++) {
        enum trait trait = trait_of(signal);
        work[signal] =
            task->rates[signal] * (trait == TRAIT_COUNT ? ns : task->pending_intense_ns[trait]) +
            cpu->hook_rates[signal] * hook_ns;
    }
    work[SIGNAL_PAGE_FAULTS] = floor(task->faults) - floor(task->applied_faults);
    work[SIGNAL_MAJOR_PAGE_FAULTS] = floor(task->major_faults) - floor(task->applied_major_faults);
    work[SIGNAL_DISPATCH_CYCLES] *= cpu->slot_share;
    work[SIGNAL_DISPATCH_STALL_CYCLES] *= cpu->slot_share;
    work[SIGNAL_CONTEXT_SWITCHES] = (double)task->pending_switches;
}
