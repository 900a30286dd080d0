/* The data files, which mk/catalog.mk turns into initialisers. */
#include "collector/perf/catalog/internal.h"

static const struct catalog_file cores[] = {
#include "catalog_cores.inc"
};

static const struct catalog_file presets[] = {
#include "catalog_presets.inc"
};

int catalog_load(struct catalog **ret, struct problem *problem) {
    return catalog_parse(cores, ARRAY_SIZE(cores), presets, ret, problem);
}
