/* One core type of the catalog, and the reading of its file. */
#pragma once

#include "collector/perf/catalog/presets.h"

/* Linux confines events with a code in this range, and this unit mask, to `counters`. */
struct catalog_constraint {
    uint8_t first_code, last_code;
    uint8_t umask, umask_bits; /* only these bits of the unit mask are compared */
    uint32_t counters;
};

/* CPUs whose identity matches `glob` have this core type behind `pmu`. */
struct catalog_selector {
    const char *pmu;
    const char *glob;
};

struct catalog_core {
    const char *microarch; /* "skylakex" */
    const char *title;
    const char **products; /* what people call the CPUs that have it: "Milan", "Graviton 3" */
    size_t n_products;
    bool is_server;
    const char *example_id; /* a CPU identity that selects it */
    const char *pmu;        /* such as "cpu", "cpu_atom" or "armv8_pmuv3" */
    const char *libpfm_pmu; /* libpfm4's name for it, or NULL */
    unsigned general_counters_smt, general_counters_no_smt;
    /* With SMT, Linux leaves a thread half of them while events 0xd0 to 0xd3 are in use. */
    bool smt_halves_counters;
    int watchdog_fixed_counter; /* what the NMI watchdog holds; -1 for a general counter */
    const struct catalog_constraint *constraints;
    size_t n_constraints;
    struct catalog_selector *selectors;
    size_t n_selectors;
    struct catalog_presets presets; /* those that it has events for */
    /* The next core type that can run a virtual machine of this model, or NULL. */
    const struct catalog_core *successor;
    /* One for each built-in signal; those of software signals stay zero. */
    struct catalog_entry entries[SIGNAL_COUNT];
};

/* Fills all but `microarch` and `successor`. `base` is what the file is `based_on`, or NULL. */
int catalog_core_read(struct arena *arena, const struct yml_node *root,
                      const struct catalog_core *base, const struct catalog_presets *all_presets,
                      struct catalog_core *core, struct problem *problem);

/* Reads one row of `linux_constraints` into a zeroed `constraint`. */
int catalog_constraint_read(const struct yml_node *node, struct catalog_constraint *constraint,
                            struct problem *problem);

/* The general counters that a kernel which knows `core` lets an event take. The vendor may allow
 * fewer. */
uint32_t catalog_linux_counters(const struct catalog_core *core, uint64_t config);
