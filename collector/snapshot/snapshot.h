/* Everything known at one sample: all that the exporters ever see. Strings are never NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "collector/cgroups/labels.h"
#include "collector/metrics/levels.h"
#include "collector/metrics/signal_reports.h"

struct snapshot_signal {
    const char *name; /* "l3_misses", "custom_minor_faults" */
    const char *help;
    enum signal_scope scope;
};

/* How one signal fares on one kind of core. */
struct snapshot_source {
    enum signal_status status;
    enum fidelity fidelity;
    const char *reason; /* why it is not counting, with the remedy */
    const char *event;  /* "A + B"; empty if nothing backs it */
    const char *note;
    const char *group; /* empty if nothing backs it */
    bool leads_group;  /* true for one signal of each group: its counted time is the group's */
    const char *caveat;
    bool awaits_work;
};

struct snapshot_core_type {
    const char *microarch;
    struct snapshot_source *formulas; /* one for each signal, of any scope */
};

/* Rows hold one of these for each signal. NaN means that there is no such series. */
struct snapshot_value {
    double total; /* a whole number */
    double counted_seconds;
};

struct snapshot_cpu {
    int cpu;
    int core, socket, numa_node; /* -1 if unknown */
    size_t core_type;
    double enabled_seconds;
    double attribution_seconds; /* spent in the scheduler hook; NaN without it */
    struct snapshot_value *values;
};

/* A cgroup on one kind of core. The rows of one cgroup are adjacent. */
struct snapshot_cgroup {
    struct cgroup_labels labels;
    size_t core_type;
    double cpu_seconds;
    struct snapshot_value *values;
};

/* A socket or a shared cache. Its groups are those of core type 0's sources. */
struct snapshot_unit {
    enum signal_scope scope;
    int socket, cache; /* `cache` only for SCOPE_CACHE */
    double enabled_seconds;
    struct snapshot_value *values;
};

struct snapshot_health {
    uint64_t samples, samples_missed;
    uint64_t cgroups_folded;     /* live cgroups without a series of their own */
    uint64_t cgroups_hidden;     /* those of them that lack one only for want of room */
    double hidden_seconds;       /* the CPU time of hidden cgroups */
    double interval_seconds;     /* memstall_sample_interval_seconds */
    double timestamp_seconds;    /* of this sample */
    double sampling_seconds;     /* spent sampling and rotating */
    double attribution_seconds;  /* spent in the scheduler hook, on all CPUs */
    double overflow_seconds;     /* memstall_attribution_overflow_seconds_total */
    bool cgroup_view_is_partial; /* memstall_cgroup_view_partial */
};

/* What the daemon adds about itself before it hands a snapshot to the server. */
struct snapshot_process {
    bool last_reload_successful;
    double start_time_seconds;
    /* The sampler's own; the server adds its share. */
    double cpu_seconds;
    uint64_t resident_bytes, virtual_bytes, open_fds, max_fds;
    uint64_t log_lines_dropped; /* by both processes; only the server fills it in */
};

struct snapshot {
    const char *cgroup_mode; /* "bpf", "perf" or "off" */
    struct snapshot_health health;
    struct snapshot_process process;
    struct snapshot_signal *signals;
    struct snapshot_core_type *core_types;
    struct snapshot_cpu *cpus;
    struct snapshot_cgroup *cgroups;
    struct snapshot_unit *uncore;
    size_t n_signals, n_core_types, n_cpus, n_cgroups, n_uncore;
};

/* Adds the snapshot to a metric table: the sampler's part, and the rest. */
void snapshot_emit(const struct snapshot *s, struct metrics *m);
void snapshot_emit_process(const struct snapshot *s, struct metrics *m);
