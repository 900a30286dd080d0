#include "collector/metrics/digest.h"

#define FAMILY(name, help)                                                                         \
    { "memstall_digest_" name, METRIC_DERIVED, help }

const struct metric_family digest_families[DIGEST_COUNT] = {
    [DIGEST_PERIOD] = FAMILY("period_seconds", "Time between the last two readings."),
    [DIGEST_CPU_PRESSURE] = FAMILY("cpu_pressure_ratio", "Share of it spent waiting for a CPU."),
    [DIGEST_MEMORY_PRESSURE] = FAMILY("memory_pressure_ratio", "The same for memory."),
    [DIGEST_IO_PRESSURE] = FAMILY("io_pressure_ratio", "The same for I/O."),
    [DIGEST_REFAULTS] = FAMILY("refaults_per_second", "Refaults in that time."),
    [DIGEST_ANON] = FAMILY("anon_bytes", "Anonymous memory."),
    [DIGEST_ANON_HUGE] = FAMILY("anon_huge_bytes", "The part of it in huge pages."),
    [DIGEST_FILE] = FAMILY("file_bytes", "Memory that caches files."),
    [DIGEST_ALL_NODES] = FAMILY("all_nodes_bytes", "Memory on all NUMA nodes."),
    [DIGEST_MAIN_NODE] = FAMILY("main_node_bytes", "Memory on the node that has the most."),
};

void digest_begin(struct metrics *m) {
    metrics_begin_block(m);
    for (size_t i = 0; i < DIGEST_COUNT; i++)
        metrics_add_column(m, &digest_families[i], NULL);
}

void digest_add(struct metrics *m, const char *cgroup, const double fields[DIGEST_COUNT]) {
    metrics_add_row(m, LABELS({"cgroup", cgroup}));
    for (size_t i = 0; i < DIGEST_COUNT; i++)
        metrics_set(m, i, fields[i]);
}
