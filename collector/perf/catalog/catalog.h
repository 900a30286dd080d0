/* The data that the planner goes by: what each core type calls our signals, from one YAML file for
 * each in data/, and which signals form ratios. */
#pragma once

#include "collector/perf/catalog/core.h"
#include "config/ratios.h"

struct catalog;

enum architecture {
    ARCHITECTURE_ARM,
    ARCHITECTURE_INTEL,
    ARCHITECTURE_COUNT,
};

/* A YAML file, as mk/catalog.mk embeds it; docs/contributing.md has the format. */
struct catalog_file {
    const char *name; /* without folder or extension */
    const char *text;
    /* Those under `cpus`, so that a CPU is matched without parsing. Each ends in a NUL, and an
     * empty one comes last. */
    const char *globs;
};

/* Reads no core type, so that starting takes no longer as the catalog grows. The lookups below see
 * only the core types that have been read since; plan_build() reads those of its host. */
int catalog_open(struct catalog **ret, struct problem *problem);
int catalog_read_cpu(struct catalog *catalog, const char *id, struct problem *problem);
int catalog_read_successors(struct catalog *catalog, const struct catalog_core *core,
                            struct problem *problem);

/* These read every core type: the embedded ones, or `cores`, whose names must outlive the catalog.
 * Only such a catalog can be walked with catalog_at(). */
int catalog_load(struct catalog **ret, struct problem *problem);
int catalog_parse(const struct catalog_file *cores, size_t n_cores,
                  const struct catalog_file *presets, struct catalog **ret,
                  struct problem *problem);
void catalog_free(struct catalog *catalog);
DEFINE_CLEANUP(struct catalog *, catalog_free)

const struct ratios *catalog_ratios(const struct catalog *catalog);
size_t catalog_size(const struct catalog *catalog);
const struct catalog_core *catalog_at(const struct catalog *catalog, size_t index);
const struct catalog_core *catalog_by_name(const struct catalog *catalog, const char *microarch);

/* The core type that has `product` among its products, whatever the case, spaces and punctuation;
 * or NULL. A hybrid's product names its P-core, whose example_id selects the other core types. */
const struct catalog_core *catalog_by_product(const struct catalog *catalog, const char *product);

/* The core behind a PMU. `id` is "GenuineIntel-6-55-4" or a MIDR such as "0x00000000410fd0c0";
 * `pmu` is as in catalog_core. NULL if the catalog does not know it. */
const struct catalog_core *catalog_match(const struct catalog *catalog, const char *id,
                                         const char *pmu);

/* What counts `signal` on any CPU of the architecture that advertises its events; or NULL. */
const struct catalog_entry *catalog_architectural(const struct catalog *catalog,
                                                  enum architecture architecture, int signal);

/* Every PAPI preset, as it is on a core type without events of its own for it. */
const struct catalog_presets *catalog_all_presets(const struct catalog *catalog);

/* What the preset `name` means on `core`, which is NULL for an unknown CPU. NULL if it is none. */
const struct catalog_preset *catalog_find_preset(const struct catalog *catalog,
                                                 const struct catalog_core *core, const char *name);
