/* Reading the PAPI presets. */
#pragma once

#include "collector/perf/catalog/reader.h"

/* Loads presets.yaml: every name, and the signal that it stands for. */
int presets_load(struct catalog *catalog, const struct catalog_file *file, struct problem *problem);

/* Reads a core's own `presets`, over those of `base`, which may be NULL. */
void presets_read_core(struct reader *r, const yaml_node_t *presets,
                       const struct catalog_record *base, struct catalog_record *record);
