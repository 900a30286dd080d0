/* What each kind of core calls our signals. The facts are in data/, one YAML file for each. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/problem.h"
#include "collector/metrics/signal_reports.h"
#include "config/signals.h"

#define CATALOG_MAX_TERMS 4

struct catalog_event {
    const char *name; /* the vendor's */
    double factor;    /* the signal is the sum of its events times their factors */

    /* An event of the core's PMU. */
    uint64_t config, config1;
    uint32_t counters_smt, counters_no_smt; /* masks of the general counters that can take it */
    int fixed_counter;                      /* one that also can, or -1 */

    /* An event of another PMU, in perf's syntax: "event=0x4,umask=0xff", or a name from the PMU's
     * events folder, whose scale and unit then apply before `factor`. NULL for the core's PMU. */
    const char *terms;
    /* With `config`, what Linux makes of `terms`: shown where the host has no such PMU to ask. */
    double scale;
};

struct catalog_entry {
    enum fidelity fidelity;
    const char *note; /* what it counts exactly, or why nothing does */
    struct catalog_event events[CATALOG_MAX_TERMS];
    size_t n_events;

    /* Socket and cache signals only. */
    const char *pmu;    /* "uncore_imc" also matches uncore_imc_N; NULL for northbridge events,
                           which are opened on the core's PMU, on one CPU of each node */
    const char *module; /* the kernel module that provides `pmu` */
    unsigned pmu_counters;
    const struct catalog_entry *otherwise; /* to try if the host lacks `pmu` */
};

/* Linux confines events with a code in this range, and this unit mask, to `counters`. */
struct catalog_constraint {
    uint8_t first_code, last_code;
    uint8_t umask, umask_bits; /* only these bits of the unit mask are compared */
    uint32_t counters;
};

struct catalog_core {
    const char *microarch; /* "skylakex" */
    const char *title;
    const char *example_id; /* a CPU identity that selects it */
    const char *pmu;        /* "cpu", "cpu_core", "cpu_atom" or "armv8_pmuv3" */
    const char *libpfm_pmu; /* libpfm4's name for it, or NULL */
    unsigned general_counters_smt, general_counters_no_smt;
    /* With SMT, Linux leaves a thread half of them while events 0xd0 to 0xd3 are in use. */
    bool smt_halves_counters;
    int watchdog_fixed_counter; /* what the NMI watchdog holds; -1 for a general counter */
    const struct catalog_constraint *constraints;
    size_t n_constraints;
    /* The next core that can run a virtual machine of this model, or NULL. */
    const struct catalog_core *successor;
    /* One for each built-in signal but the kernel's own, which need no entry. */
    struct catalog_entry entries[SIGNAL_COUNT];
};

struct catalog;

/* Parses the embedded files. */
int catalog_load(struct catalog **ret, struct problem *problem);
void catalog_free(struct catalog *catalog);
DEFINE_CLEANUP(struct catalog *, catalog_free)

size_t catalog_size(const struct catalog *catalog);
const struct catalog_core *catalog_at(const struct catalog *catalog, size_t index);
const struct catalog_core *catalog_by_name(const struct catalog *catalog, const char *microarch);

/* The core behind a PMU. `id` is "GenuineIntel-6-55-4" or a MIDR such as "0x00000000410fd0c0";
 * `pmu` is as in catalog_core. NULL if the catalog does not know it. */
const struct catalog_core *catalog_match(const struct catalog *catalog, const char *id,
                                         const char *pmu);

/* The general counters that a kernel which knows `core` lets an event take. The vendor may allow
 * fewer. */
uint32_t catalog_linux_counters(const struct catalog_core *core, uint64_t config);

/* What a PAPI preset such as PAPI_L3_LDM means on `core`, which is NULL for an unknown CPU.
 * If it is one of our signals, *signal is its id and *entry is NULL. Otherwise *signal is -1 and
 * *entry has its events, or is unsupported with a note that says what to use instead.
 * -ENOENT if the name is no preset. */
int catalog_preset(const struct catalog *catalog, const struct catalog_core *core, const char *name,
                   int *signal, const struct catalog_entry **entry);
