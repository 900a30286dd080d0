/* The collector on a simulated machine. Every sample is checked: no series may fall, and each must
 * be finite. Signals go by their exported names; a series that is absent reads as NaN. */
#pragma once

#include "collector/collector.h"
#include "collector/metrics/levels.h"
#include "collector/metrics/signal_reports.h"
#include "tests/sim/sim.h"

struct rig {
    struct sim *sim;
    struct config *config;
    struct collector *collector;
    struct metrics *metrics; /* the latest table */
    struct problem problem;
    unsigned statuses_seen; /* a bit for each that any signal has had */
    char label[96];         /* opens every failure message */

    struct rig_series *series;
    size_t n_series, capacity;
};

struct rig *rig_new(const struct sim_machine *machine);
/* Also checks that the collector has given everything back to the kernel. */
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
/* Has the collector emit now, and checks the table. The second checks one that a test has filled.
 */
void rig_emit(struct rig *rig);
void rig_check_table(struct rig *rig);

/* The latest table as the text of a scrape, from malloc. */
char *rig_scrape(const struct rig *rig);

/* Puts a task that never sleeps on each CPU, in /a, /b and /c by turns, with unlike profiles. */
void rig_keep_busy(struct rig *rig);

struct count rig_cpu(const struct rig *rig, int cpu, const char *signal);
double rig_cpu_seconds(const struct rig *rig, int cpu);
/* On the first core type where it has run. */
struct count rig_cgroup(const struct rig *rig, const char *path, const char *signal);
double rig_cgroup_seconds(const struct rig *rig, const char *path);
/* `cache` is -1 for the socket itself. */
struct count rig_uncore(const struct rig *rig, int socket, int cache, const char *signal);

#define rig_has_cpu(rig, cpu) (!isnan(rig_cpu_seconds(rig, cpu)))
#define rig_has_cgroup(rig, path) (!isnan(rig_cgroup_seconds(rig, path)))
#define rig_rows(rig, level) (level_block((rig)->metrics, level).n_rows)
#define rig_value(rig, family) metrics_value((rig)->metrics, family)
#define rig_mode(rig) metrics_label((rig)->metrics, "memstall_cgroup_mode", "mode")

/* On a core type, or with "" on the first. */
struct signal_report rig_report(const struct rig *rig, const char *microarch, const char *signal);
#define rig_status(rig, signal) signal_status_name(rig_report(rig, "", signal).status)

/* Makes rig_assert_truth() look only at what is gained from the latest sample on. */
void rig_mark(struct rig *rig);
/* Compares every series of a built-in signal with the truth, and returns how many there were.
 * A cgroup is compared with its own work, so nothing may have folded into it. */
size_t rig_assert_truth(struct rig *rig, double tolerance);
/* For every signal and core type, the cgroups add up to the CPUs. Both are given the same
 * numbers, so that alone shows little: each signal's sum must also be within 5% of the truth. */
void rig_assert_balance(const struct rig *rig, double tolerance);

/* The values of cgroups.mode, then NULL. */
extern const char *const rig_modes[];
