/* The catalog as its own files, its tests and its documentation see it. */
#pragma once

#include "collector/perf/catalog/catalog.h"

/* A YAML file; docs/contributing.md has the format. */
struct catalog_file {
    const char *name; /* without folder or extension */
    const char *text;
};

/* CPUs whose identity matches `glob` have this core behind `pmu`. */
struct catalog_selector {
    const char *pmu;
    const char *glob;
};

struct catalog_preset {
    const char *name;
    int signal;                  /* or -1 */
    struct catalog_entry *entry; /* NULL if there is a signal; may be shared between presets */
};

struct catalog_record {
    struct catalog_core core; /* first, so that a core's address is its record's */
    struct catalog_selector *selectors;
    size_t n_selectors;
    struct catalog_preset *presets; /* those that this core has events for */
    size_t n_presets;
};

struct catalog {
    struct catalog_record *records;
    size_t n_records;
    struct catalog_preset *presets;
    size_t n_presets;
    struct catalog_block *blocks; /* own everything above */
};

/* catalog_load() on other files. The names of `cores` must outlive the catalog. */
int catalog_parse(const struct catalog_file *cores, size_t n_cores,
                  const struct catalog_file *presets, struct catalog **ret,
                  struct problem *problem);

/* Zeroed memory that is freed with the catalog; NULL if there is none. */
void *catalog_allocate(struct catalog *catalog, size_t size);

struct catalog_preset *catalog_find_preset(struct catalog_preset *presets, size_t n,
                                           const char *name);

/* Whether a core's file must have an entry for the signal: all but the kernel's own do. */
static inline bool catalog_covers(int signal) {
    return signal < SIGNAL_PAGE_FAULTS || signal > SIGNAL_MIGRATIONS;
}
