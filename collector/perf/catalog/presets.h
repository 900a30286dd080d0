/* PAPI's presets. */
#pragma once

#include "collector/perf/catalog/entry.h"

struct catalog_preset {
    const char *name;
    int signal;                  /* or -1 */
    struct catalog_entry *entry; /* NULL if there is a signal; may be shared between presets */
};

struct catalog_presets {
    struct catalog_preset *at;
    size_t n;
};

/* Ignores case. NULL if there is none. */
const struct catalog_preset *presets_find(const struct catalog_presets *presets, const char *name);

/* Reads presets.yaml: every name, and the signal that it stands for. */
int presets_read_all(struct arena *arena, const struct yml_node *root, struct catalog_presets *all,
                     struct problem *problem);

/* Reads the `presets` of a core type's file, over the inherited ones with which `own` comes in. */
int presets_read_own(struct arena *arena, const struct yml_node *mapping,
                     const struct catalog_presets *all, struct catalog_presets *own,
                     struct problem *problem);
