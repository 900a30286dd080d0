/* The sampler on a simulated machine. Every sample is checked: no series may fall, and each must be
 * finite. Signals go by their exported names; a series that is absent reads as NaN. */
#pragma once

#include "collector/perf/sampler.h"
#include "tests/sim/sim.h"

struct rig {
    struct sim *sim;
    struct config *config;
    struct sampler *sampler;
    const struct snapshot *snapshot; /* the latest */
    struct problem problem;
    unsigned statuses_seen; /* a bit for each that any signal has had */
    char label[96];         /* opens every failure message */

    struct rig_series *series;
    size_t n_series, capacity;
};

struct rig *rig_new(const struct sim_machine *machine);
/* Also checks that the sampler has given everything back to the kernel. */
void rig_free(struct rig *rig);
DEFINE_CLEANUP(struct rig *, rig_free)

#define RIG(...)                                                                                   \
    _cleanup_(rig_freep) struct rig *rig = rig_new(&(struct sim_machine){__VA_ARGS__});            \
    __attribute__((unused)) struct sim *sim = rig->sim

/* The configuration is YAML. */
struct config *rig_parse(const char *yaml);
int rig_try_start(struct rig *rig, const char *yaml);
void rig_start(struct rig *rig, const char *format, ...) PRINTF_LIKE(2);
int rig_reload(struct rig *rig, const char *format, ...) PRINTF_LIKE(2);

/* Runs until just after that many more samples. */
void rig_run(struct rig *rig, unsigned samples);
/* Runs for a time, which need not end at a sample. */
void rig_run_for(struct rig *rig, uint64_t ns);
/* Checks a snapshot that the test has taken itself, and makes it the latest. */
void rig_accept(struct rig *rig, const struct snapshot *snapshot);

/* Puts a task that never sleeps on each CPU, in /a, /b and /c by turns, with unlike profiles. */
void rig_keep_busy(struct rig *rig);

struct snapshot_value rig_cpu(const struct rig *rig, int cpu, const char *signal);
const struct snapshot_cpu *rig_cpu_row(const struct rig *rig, int cpu);
/* On the first kind of core where it has run. */
struct snapshot_value rig_cgroup(const struct rig *rig, const char *path, const char *signal);
const struct snapshot_cgroup *rig_cgroup_row(const struct rig *rig, const char *path);
/* `cache` is -1 for the socket itself. */
struct snapshot_value rig_unit(const struct rig *rig, int socket, int cache, const char *signal);
const struct snapshot_source *rig_source(const struct rig *rig, size_t type, const char *signal);
#define rig_status(rig, signal) signal_status_name(rig_source(rig, 0, signal)->status)

/* Makes rig_assert_truth() look only at what is gained from the latest sample on. */
void rig_mark(struct rig *rig);
/* Compares every series of a built-in signal with the truth, and returns how many there were.
 * A cgroup is compared with its own work, so nothing may have folded into it. */
size_t rig_assert_truth(struct rig *rig, double tolerance);
/* For every signal and kind of core, the cgroups add up to the CPUs. The ledger gives both the same
 * numbers, so that alone shows little: each signal's sum must also be within 5% of the truth. */
void rig_assert_balance(const struct rig *rig, double tolerance);

/* The values of cgroups.mode, then NULL. */
extern const char *const rig_modes[];
