#include "cmd/verify/workloads.h"

#define KI ((size_t)1024)
#define MI (KI * KI)

#define ONE_SOCKET "there is no other socket"
#define CACHE_FILE "%s/devices/system/cpu/cpu%d/cache/index%d/%s"

static void read_caches(struct kernel *k, struct environment *env) {
    long long level;

    for (int i = 0; kernel_read_number(k, &level, CACHE_FILE, k->sysfs, env->cpu, i, "level") >= 0;
         i++) {
        _cleanup_free_ char *type = NULL, *size = NULL;

        if (level < 1 || level >= (long long)ARRAY_SIZE(env->cache_bytes) ||
            kernel_read_text(k, &type, CACHE_FILE, k->sysfs, env->cpu, i, "type") < 0 ||
            kernel_read_text(k, &size, CACHE_FILE, k->sysfs, env->cpu, i, "size") < 0)
            continue;
        if (strcmp(type, "Instruction") != 0)
            env->cache_bytes[level] = strtoul(size, NULL, 10) * 1024; /* always as "32K" */
    }
}

static size_t read_free_bytes(struct kernel *k) {
    _cleanup_free_ char *text = NULL;

    if (kernel_read_text(k, &text, "%s/meminfo", k->procfs) < 0)
        return 0;
    const char *value = host_find_field(text, "MemAvailable");
    return value ? strtoul(value, NULL, 10) * 1024 : 0;
}

void environment_find(struct kernel *kernel, const struct host *host, const struct cpuset *allowed,
                      int cpu, struct environment *ret) {
    const struct host_cpu *home = &host->cpus[cpu];

    *ret = (struct environment){.cpu = cpu,
                                .other_cpu = -1,
                                .far_cpu = -1,
                                .near_node = -1,
                                .far_node = -1,
                                .free_bytes = read_free_bytes(kernel)};
    read_caches(kernel, ret);

    CPUSET_FOREACH (other, &host->online) {
        const struct host_cpu *c = &host->cpus[other];
        /* Vendors disagree on whether a node in the same socket is remote; another socket is. */
        bool far = c->socket != home->socket && c->numa_node != home->numa_node &&
                   c->numa_node >= 0 && home->numa_node >= 0;

        if (far) {
            ret->near_node = home->numa_node;
            ret->far_node = c->numa_node;
        }
        if (other == cpu || !cpuset_has(allowed, other))
            continue;
        ret->other_cpu = other;
        if (far)
            ret->far_cpu = other;
    }
}

static size_t power_at_most(size_t n) {
    return (size_t)1 << (63 - __builtin_clzll(n));
}

static size_t power_at_least(size_t n) {
    return power_at_most(2 * n - 1);
}

static const char *fit_l1(const struct environment *env, struct job *job) {
    if (env->cache_bytes[1] < KI)
        return "sysfs does not give the sizes of the caches";
    job->size = power_at_most(env->cache_bytes[1] / 4);
    return NULL;
}

/* Several times the cache below, and at most half of this one. */
static const char *fit_between(const struct environment *env, struct job *job, int level) {
    if (!env->cache_bytes[level - 1] || !env->cache_bytes[level])
        return "sysfs gives no size for this cache, or for the one below";
    job->size = power_at_least(4 * env->cache_bytes[level - 1]);
    if (job->size > env->cache_bytes[level] / 2)
        return "this cache is too close in size to the one below";
    return NULL;
}

static const char *fit_l2(const struct environment *env, struct job *job) {
    return fit_between(env, job, 2);
}

static const char *fit_l3(const struct environment *env, struct job *job) {
    return fit_between(env, job, 3);
}

/* Eight times the caches, whose last level sysfs may not show. A copy has two such buffers. */
static const char *fit_dram(const struct environment *env, struct job *job) {
    job->size = power_at_least(MAX(8 * (env->cache_bytes[2] + env->cache_bytes[3]), 256 * MI));
    job->node = env->near_node;
    if ((job->kind == JOB_COPY ? 2 : 1) * job->size > env->free_bytes / 2)
        return "too little memory is free to overflow the caches";
    return NULL;
}

static const char *fit_stream(const struct environment *env, struct job *job) {
    const char *refusal = fit_dram(env, job);

    job->operations = MAX(job->size, 1024 * MI) / JOB_LINE_BYTES;
    return refusal;
}

static const char *fit_far(const struct environment *env, struct job *job) {
    const char *refusal = env->far_node < 0 ? ONE_SOCKET : fit_dram(env, job);

    job->node = env->far_node;
    return refusal;
}

static const char *fit_handover(const struct environment *env, struct job *job) {
    job->other_cpu = env->far_cpu;
    if (env->far_cpu < 0)
        return env->far_node < 0 ? ONE_SOCKET : "no CPU of another socket may be used";
    return NULL;
}

/* An arm64 jump reaches 128 MiB. */
static const char *fit_jumps(const struct environment *env, struct job *job) {
    size_t bytes = 64 * MI;

    job->size = bytes / sysconf(_SC_PAGESIZE);
    if (job->size < 16 * KI)
        return "pages are too large for jumps to overflow the TLB";
    if (bytes > env->free_bytes / 2)
        return "too little memory is free to overflow the TLB";
    return NULL;
}

static const char *fit_hop(const struct environment *env, UNUSED struct job *job) {
    return env->other_cpu < 0 ? "no second CPU may be used" : NULL;
}

const char *workload_make_job(const struct workload *workload, const struct environment *env,
                              struct job *job) {
    *job = workload->job;
    job->chains = MAX(job->chains, 1);
    job->cpu = env->cpu;
    job->other_cpu = env->other_cpu;
    job->node = -1;
    return workload->fit ? workload->fit(env, job) : NULL;
}

/* clang-format off */
/* Counts that the instruction set fixes get narrow ranges. Those that depend on replacement
 * policies and prefetchers get wide ones, which still tell one level from the next. */
#define EACH(signal, min, max) {SIGNAL_##signal, PER_OPERATION, min, max}
#define RATIO(signal, per, min, max) {SIGNAL_##signal, SIGNAL_##per, min, max}
#define ALWAYS(signal) EACH(signal, 0.7, 1.3)
#define NEVER(signal) EACH(signal, 0, 0.2)
#define EXPECT(...) (const struct expectation[]){__VA_ARGS__, {0}}

const struct workload workloads[] = {
    {"counted_loop", "iteration", {JOB_LOOP, 64 * MI}, NULL, EXPECT(
        {SIGNAL_CYCLES, PER_NANOSECOND, 0.3, 7},
        EACH(INSTRUCTIONS, 7.92, 8.16),
        EACH(LOADS, 3.9, 4.2),
        EACH(STORES, 1.95, 2.1),
        EACH(L1D_ACCESSES, 4.9, 6.6), /* neighbouring stores may be merged */
        EACH(L1I_MISSES, 0, 0.01),
        EACH(ITLB_MISSES, 0, 0.01),
        RATIO(DISPATCH_CYCLES, CYCLES, 0.4, 1.25)),
        .is_compared = true},
    {"l1_chase", "load", {JOB_CHASE, 16 * MI}, fit_l1, EXPECT(
        EACH(LOADS, 0.97, 1.1),
        NEVER(L1D_MISSES),
        RATIO(L1D_MISS_STALL_CYCLES, CYCLES, 0, 0.1),
        RATIO(FILL_BUFFER_BUSY_CYCLES, CYCLES, 0, 0.1))},
    {"l2_chase", "load", {JOB_CHASE, 8 * MI}, fit_l2, EXPECT(
        ALWAYS(L1D_MISSES),
        NEVER(L2_MISSES),
        EACH(L2_FILLS, 0, 0.4),
        NEVER(L3_ACCESSES))},
    {"l3_chase", "load", {JOB_CHASE, 2 * MI}, fit_l3, EXPECT(
        EACH(L2_MISSES, 0.6, 1.3),
        EACH(L3_ACCESSES, 0.6, 1.3),
        EACH(L3_MISSES, 0, 0.6))}, /* other cores evict some; an L2 event would read 1 */
    {"dram_chase", "load", {JOB_CHASE, MI / 2}, fit_dram, EXPECT(
        ALWAYS(L1D_MISSES),
        ALWAYS(L2_MISSES),
        EACH(L2_FILLS, 0.7, 4), /* with page tables, and neighbours that were prefetched in vain */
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
        RATIO(FILL_BUFFER_FULL_CYCLES, CYCLES, 0, 0.1)),
        .is_compared = true},
    {"far_chase", "load", {JOB_CHASE, MI / 2}, fit_far, EXPECT(
        ALWAYS(L3_REMOTE_DRAM_LOADS),
        NEVER(L3_LOCAL_DRAM_LOADS),
        EACH(DRAM_REMOTE_REQUESTS, 0.7, 2.5)),
        .is_compared = true},
    {"far_handover", "load", {JOB_HANDOVER, 256 * KI, .size = 128 * KI}, fit_handover, EXPECT(
        EACH(L3_REMOTE_CACHE_LOADS, 0.5, 1.5))},
    {"parallel_misses", "load", {JOB_CHASE, 3 * MI, .chains = 6}, fit_dram, EXPECT(
        RATIO(FILL_BUFFER_OCCUPANCY_CYCLES, FILL_BUFFER_BUSY_CYCLES, 3, 9))},
    {"miss_flood", "load", {JOB_CHASE, 3 * MI, .chains = JOB_MAX_CHAINS}, fit_dram, EXPECT(
        RATIO(FILL_BUFFER_FULL_CYCLES, CYCLES, 0.1, 1.25))},
    /* First-level data TLBs have up to 96 entries, and second-level ones from 512 to 4,096. */
    {"small_tlb_sweep", "load", {JOB_TLB_SWEEP, 8 * MI, .size = 256}, NULL, EXPECT(
        EACH(DTLB_L2_HITS, 0.55, 1.3),
        NEVER(DTLB_MISSES))},
    {"large_tlb_sweep", "load", {JOB_TLB_SWEEP, 2 * MI, .size = 64 * KI}, NULL, EXPECT(
        ALWAYS(DTLB_MISSES),
        RATIO(DTLB_WALK_CYCLES, CYCLES, 0.2, 1.25)),
        .is_compared = true},
    {"code_sweep", "jump", {JOB_JUMPS, MI / 4}, fit_jumps, EXPECT(
        EACH(L1I_MISSES, 0.5, 16), /* fetching runs on past a jump that it did not predict */
        EACH(ITLB_MISSES, 0.4, 3))},
    /* Reads are not graded on the copy. A Xeon with several sockets keeps a line's coherence state
     * in DRAM, and may read that before a streaming store, which would double them. */
    {"streaming_read", "line", {JOB_READ}, fit_stream, EXPECT(
        /* An event that leaves out prefetches reads far less. */
        {SIGNAL_L2_FILLS, PER_OPERATION, 0.7, 1.5, .needs_direct = true},
        EACH(DRAM_LOCAL_REQUESTS, 0.7, 1.5),
        EACH(DRAM_READ_BYTES, 52, 90),
        EACH(DRAM_BYTES, 52, 100))},
    {"streaming_copy", "line", {JOB_COPY}, fit_stream, EXPECT(
        EACH(DRAM_WRITE_BYTES, 52, 90),
        EACH(DRAM_BYTES, 104, 240),
        {SIGNAL_DRAM_LOCAL_REQUESTS, PER_OPERATION, 1.5, 3, .needs_direct = true},
        EACH(SHARED_L3_ACCESSES, 0.7, 3.5), /* a Xeon sees the read, its eviction and the store */
        EACH(SHARED_L3_MISSES, 0.7, 3.5))},
    {"page_touches", "page", {JOB_TOUCH, 32 * KI}, NULL, EXPECT(
        EACH(PAGE_FAULTS, 0.99, 1.02),
        EACH(MAJOR_PAGE_FAULTS, 0, 0.01)),
        .is_compared = true},
    {"ping_pong", "round trip", {JOB_PING_PONG, 8 * KI}, NULL, EXPECT(
        EACH(CONTEXT_SWITCHES, 1.96, 2.1)),
        .is_compared = true},
    {"cpu_hops", "round trip", {JOB_HOP, KI / 2}, fit_hop, EXPECT(
        EACH(MIGRATIONS, 0.98, 1.3))},
};
/* clang-format on */

const size_t n_workloads = ARRAY_SIZE(workloads);
