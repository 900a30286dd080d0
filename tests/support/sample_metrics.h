/* Made-up metric tables of any size, for tests and benchmarks of what reads them. A test changes a
 * `struct sample` as it likes, and then asks for its table. Everything aborts without memory. */
#pragma once

#include "base/buffer.h"
#include "collector/metrics/details.h"
#include "collector/metrics/levels.h"
#include "collector/metrics/signal_reports.h"
#include "exporters/process_metrics.h"
#include "exporters/prometheus/negotiate.h"

struct sample_signal {
    const char *name, *help;
    enum signal_scope scope;
};

/* How one signal fares on one core type. It leads its group if that has its name. */
struct sample_report {
    enum signal_status status;
    enum fidelity fidelity;
    const char *reason, *event, *note, *group;
};

struct sample_core_type {
    const char *microarch;
    struct sample_report *reports; /* one for each signal */
};

/* In each kind of row, `values` has one count for each signal, of any scope. */
struct sample_cpu {
    int cpu;
    int core, socket, numa_node; /* -1 if unknown */
    size_t core_type;
    double enabled_seconds, attribution_seconds;
    struct count *values;
};

/* NULL where one does not apply. */
struct sample_labels {
    const char *cgroup, *workload;
    const char *namespace, *pod, *container;
    const char *unit, *container_id, *uid;
};

/* A cgroup on one core type. The rows of one cgroup are adjacent. */
struct sample_cgroup {
    struct sample_labels labels;
    size_t core_type;
    double cpu_seconds;
    struct count *values;
    const double *digest;                      /* may be NULL; only a cgroup's first row has one */
    const struct neighbourhood *neighbourhood; /* may be NULL; its rate is not used */
};

struct sample_uncore {
    enum level level;
    int socket, cache; /* `cache` is -1 for a socket */
    double enabled_seconds;
    struct count *values;
};

struct sample_health {
    double samples, samples_missed, interval_seconds, timestamp_seconds;
    double sampling_seconds, attribution_seconds, overflow_seconds;
    double cgroups_folded, cgroups_hidden, hidden_seconds;
    bool cgroup_view_is_partial;
};

struct sample_process {
    bool last_reload_successful;
    double start_time_seconds;
    struct process_usage sampler, server;
};

struct sample {
    const char *cgroup_mode;
    struct sample_health health;
    struct sample_process process;
    struct sample_signal *signals;
    struct sample_core_type *core_types;
    struct sample_cpu *cpus;
    struct sample_cgroup *cgroups;
    struct sample_uncore *uncore;
    size_t n_signals, n_core_types, n_cpus, n_cgroups, n_uncore;
};

/* Has the first `n_signals` signals of a CPU, `group_size` to a group, with seeded values as long
 * as those of a busy host. */
struct sample *sample_new(size_t n_cpus, size_t n_cgroups, size_t n_signals, size_t group_size);
void sample_free(struct sample *sample);
DEFINE_CLEANUP(struct sample *, sample_free)

/* Time passes for such a sample. Every CPU is busy, and a tenth of the cgroups take nine tenths of
 * that. From the first call, each cgroup has a digest and neighbours. */
void sample_pass(struct sample *sample, double seconds);

/* A small one, written out, with every kind of row and awkward text. Each call resets it. */
struct sample *sample_varied(void);

/* The indexes of its signals. */
enum {
    CYCLES,
    INSTRUCTIONS,
    L3_MISSES,
    CUSTOM,
    DRAM_READS,
    SHARED_MISSES
};

/* Adds to `m` what the sampler would publish. This one leaves a failed allocation in the table. */
void sample_emit(const struct sample *sample, struct metrics *m);

/* The same as a new table. */
struct metrics *sample_metrics(const struct sample *sample);

/* Fills `out`, which is empty, with the whole scrape, the server's own series included. */
void sample_render(const struct sample *sample, enum format format, bool compress,
                   struct buffer *out);
