#include "cmd/verify/workloads.h"

#include "config/signals.h"

#define KI ((size_t)1024)
#define MI (KI * KI)

#define NO_CACHE_SIZES "sysfs does not give the sizes of the caches"
#define ONE_SOCKET "there is no other socket"

static size_t power_at_most(size_t n) {
    return (size_t)1 << (63 - __builtin_clzll(n));
}

static size_t power_at_least(size_t n) {
    return power_at_most(2 * n - 1);
}

static const char *counted(struct job *job, enum job_kind kind, size_t size, uint64_t operations) {
    job->kind = kind;
    job->size = size;
    job->operations = operations;
    return NULL;
}

static const char *fit_loop(__attribute__((unused)) const struct setting *s, struct job *job) {
    return counted(job, JOB_LOOP, 0, 64 * MI);
}

static const char *fit_l1(const struct setting *s, struct job *job) {
    if (s->cache_bytes[1] < KI)
        return NO_CACHE_SIZES;
    return counted(job, JOB_CHASE, power_at_most(s->cache_bytes[1] / 4), 16 * MI);
}

/* Several times the cache below, and at most half of this one. */
static const char *fit_between(const struct setting *s, struct job *job, int level) {
    if (!s->cache_bytes[level - 1] || !s->cache_bytes[level])
        return "sysfs gives no size for this cache, or for the one below";
    size_t size = power_at_least(4 * s->cache_bytes[level - 1]);
    if (size > s->cache_bytes[level] / 2)
        return "this cache is too close in size to the one below";
    return counted(job, JOB_CHASE, size, level == 2 ? 8 * MI : 2 * MI);
}

static const char *fit_l2(const struct setting *s, struct job *job) {
    return fit_between(s, job, 2);
}

static const char *fit_l3(const struct setting *s, struct job *job) {
    return fit_between(s, job, 3);
}

/* `buffers` of eight times the caches, whose last level sysfs may not show. */
static const char *fit_beyond_caches(const struct setting *s, struct job *job, unsigned buffers) {
    job->size = power_at_least(MAX(8 * (s->cache_bytes[2] + s->cache_bytes[3]), 256 * MI));
    job->node = s->near_node;
    if (buffers * job->size > s->free_bytes / 2)
        return "too little memory is free to overflow the caches";
    return NULL;
}

static const char *fit_dram(const struct setting *s, struct job *job) {
    counted(job, JOB_CHASE, 0, MI / 2);
    return fit_beyond_caches(s, job, 1);
}

static const char *fit_far(const struct setting *s, struct job *job) {
    const char *obstacle = s->far_node < 0 ? ONE_SOCKET : fit_dram(s, job);

    job->node = s->far_node;
    return obstacle;
}

static const char *fit_handover(const struct setting *s, struct job *job) {
    job->other_cpu = s->far_cpu;
    if (s->far_cpu < 0)
        return s->far_node < 0 ? ONE_SOCKET : "no CPU of another socket may be used";
    return counted(job, JOB_HANDOVER, 128 * KI, 256 * KI);
}

static const char *fit_parallel(const struct setting *s, struct job *job) {
    job->chains = 6;
    counted(job, JOB_CHASE, 0, 3 * MI);
    return fit_beyond_caches(s, job, 1);
}

static const char *fit_flood(const struct setting *s, struct job *job) {
    const char *obstacle = fit_parallel(s, job);

    job->chains = JOB_MAX_CHAINS;
    return obstacle;
}

/* First-level data TLBs have up to 96 entries, and second-level ones from 512 to 4,096. */
static const char *fit_small_sweep(__attribute__((unused)) const struct setting *s,
                                   struct job *job) {
    return counted(job, JOB_TLB_SWEEP, 256, 8 * MI);
}

static const char *fit_large_sweep(__attribute__((unused)) const struct setting *s,
                                   struct job *job) {
    return counted(job, JOB_TLB_SWEEP, 64 * KI, 2 * MI);
}

/* An arm64 jump reaches 128 MiB. */
static const char *fit_jumps(const struct setting *s, struct job *job) {
    size_t bytes = 64 * MI, pages = bytes / sysconf(_SC_PAGESIZE);

    if (pages < 16 * KI)
        return "pages are too large for jumps to overflow the TLB";
    if (bytes > s->free_bytes / 2)
        return "too little memory is free to overflow the TLB";
    return counted(job, JOB_JUMPS, pages, MI / 4);
}

static const char *fit_stream(const struct setting *s, struct job *job, enum job_kind kind) {
    const char *obstacle = fit_beyond_caches(s, job, kind == JOB_COPY ? 2 : 1);

    counted(job, kind, job->size, MAX(job->size, 1024 * MI) / JOB_LINE_BYTES);
    return obstacle;
}

static const char *fit_read(const struct setting *s, struct job *job) {
    return fit_stream(s, job, JOB_READ);
}

static const char *fit_copy(const struct setting *s, struct job *job) {
    return fit_stream(s, job, JOB_COPY);
}

static const char *fit_touch(__attribute__((unused)) const struct setting *s, struct job *job) {
    return counted(job, JOB_TOUCH, 0, 32 * KI);
}

static const char *fit_ping_pong(__attribute__((unused)) const struct setting *s, struct job *job) {
    return counted(job, JOB_PING_PONG, 0, 8 * KI);
}

static const char *fit_hop(const struct setting *s, struct job *job) {
    return s->other_cpu < 0 ? "no second CPU may be used" : counted(job, JOB_HOP, 0, KI / 2);
}

/* clang-format off */
/* Counts that the instruction set fixes get narrow ranges. Those that depend on replacement
 * policies and prefetchers get wide ones, which still tell one level from the next. */
#define EACH(signal, min, max) {SIGNAL_##signal, PER_OPERATION, min, max}
#define RATIO(signal, per, min, max) {SIGNAL_##signal, SIGNAL_##per, min, max}
#define ALWAYS(signal) EACH(signal, 0.7, 1.3)
#define NEVER(signal) EACH(signal, 0, 0.2)

const struct workload workloads[] = {
    {"counted_loop", "iteration", fit_loop, {
        {SIGNAL_CYCLES, PER_NANOSECOND, 0.3, 7},
        EACH(INSTRUCTIONS, 7.92, 8.16),
        EACH(LOADS, 3.9, 4.2),
        EACH(STORES, 1.95, 2.1),
        EACH(L1D_ACCESSES, 4.9, 6.6), /* neighbouring stores may be merged */
        EACH(L1I_MISSES, 0, 0.01),
        EACH(ITLB_MISSES, 0, 0.01),
        RATIO(DISPATCH_CYCLES, CYCLES, 0.4, 1.25)},
        .is_compared = true},
    {"l1_chase", "load", fit_l1, {
        EACH(LOADS, 0.97, 1.1),
        NEVER(L1D_MISSES),
        RATIO(L1D_MISS_STALL_CYCLES, CYCLES, 0, 0.1),
        RATIO(FILL_BUFFER_BUSY_CYCLES, CYCLES, 0, 0.1)}},
    {"l2_chase", "load", fit_l2, {
        ALWAYS(L1D_MISSES),
        NEVER(L2_MISSES),
        NEVER(L3_ACCESSES)}},
    {"l3_chase", "load", fit_l3, {
        EACH(L2_MISSES, 0.6, 1.3),
        EACH(L3_ACCESSES, 0.6, 1.3),
        EACH(L3_MISSES, 0, 0.6)}}, /* other cores evict some; an L2 event would read 1 */
    {"dram_chase", "load", fit_dram, {
        ALWAYS(L1D_MISSES),
        ALWAYS(L2_MISSES),
        ALWAYS(L3_ACCESSES),
        ALWAYS(L3_MISSES),
        ALWAYS(L3_LOCAL_DRAM_LOADS),
        NEVER(L3_REMOTE_DRAM_LOADS),
        NEVER(L3_REMOTE_CACHE_LOADS),
        RATIO(DISPATCH_STALL_CYCLES, DISPATCH_CYCLES, 0.6, 1.25),
        RATIO(MEMORY_STALL_CYCLES, CYCLES, 0.6, 1.25),
        RATIO(L1D_MISS_STALL_CYCLES, CYCLES, 0.5, 1.25),
        RATIO(L2_MISS_STALL_CYCLES, CYCLES, 0.5, 1.25),
        RATIO(L3_MISS_STALL_CYCLES, CYCLES, 0.3, 1.25),
        RATIO(FILL_BUFFER_BUSY_CYCLES, CYCLES, 0.5, 1.25),
        RATIO(FILL_BUFFER_FULL_CYCLES, CYCLES, 0, 0.1)},
        .is_compared = true},
    {"far_chase", "load", fit_far, {
        ALWAYS(L3_REMOTE_DRAM_LOADS),
        NEVER(L3_LOCAL_DRAM_LOADS),
        EACH(DRAM_REMOTE_REQUESTS, 0.7, 2.5)},
        .is_compared = true},
    {"far_handover", "load", fit_handover, {
        EACH(L3_REMOTE_CACHE_LOADS, 0.5, 1.5)}},
    {"parallel_misses", "load", fit_parallel, {
        RATIO(FILL_BUFFER_OCCUPANCY_CYCLES, FILL_BUFFER_BUSY_CYCLES, 3, 9)}},
    {"miss_flood", "load", fit_flood, {
        RATIO(FILL_BUFFER_FULL_CYCLES, CYCLES, 0.1, 1.25)}},
    {"small_tlb_sweep", "load", fit_small_sweep, {
        EACH(DTLB_L2_HITS, 0.55, 1.3),
        NEVER(DTLB_MISSES)}},
    {"large_tlb_sweep", "load", fit_large_sweep, {
        ALWAYS(DTLB_MISSES),
        RATIO(DTLB_WALK_CYCLES, CYCLES, 0.2, 1.25)},
        .is_compared = true},
    {"code_sweep", "jump", fit_jumps, {
        EACH(L1I_MISSES, 0.5, 16), /* fetching runs on past a jump that it did not predict */
        EACH(ITLB_MISSES, 0.4, 3)}},
    /* Reads are not graded on the copy. A Xeon with several sockets keeps a line's coherence state
     * in DRAM, and may read that before a streaming store, which would double them. */
    {"streaming_read", "line", fit_read, {
        EACH(DRAM_READ_BYTES, 52, 90)}},
    {"streaming_copy", "line", fit_copy, {
        EACH(DRAM_WRITE_BYTES, 52, 90),
        EACH(DRAM_LOCAL_REQUESTS, 1.5, 3),
        EACH(SHARED_L3_ACCESSES, 0.7, 3),
        EACH(SHARED_L3_MISSES, 0.7, 2.5)}},
    {"page_touches", "page", fit_touch, {
        EACH(PAGE_FAULTS, 0.99, 1.02),
        EACH(MAJOR_PAGE_FAULTS, 0, 0.01)},
        .is_compared = true},
    {"ping_pong", "round trip", fit_ping_pong, {
        EACH(CONTEXT_SWITCHES, 1.96, 2.1)},
        .is_compared = true},
    {"cpu_hops", "round trip", fit_hop, {
        EACH(MIGRATIONS, 0.98, 1.3)}},
};
/* clang-format on */

const size_t n_workloads = ARRAY_SIZE(workloads);
