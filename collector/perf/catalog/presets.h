/* PAPI's presets: the list of them all, and those that a core type has events for. */
#pragma once

#include "collector/perf/catalog/entry.h"

/* A PAPI preset, such as PAPI_L3_LDM. */
struct catalog_preset {
    const char *name;
    int signal; /* the one of our signals that it is, or -1 */
    /* NULL if there is a signal. It has events, or is unsupported with a note that says what to use
     * instead. Presets and core types may share it. */
    const struct catalog_entry *entry;
};

struct catalog_presets {
    struct catalog_preset *at;
    size_t n;
};

/* Reads presets.yaml: every name, and the signal that it stands for. */
int presets_read_all(struct arena *arena, const struct yml_node *root, struct catalog_presets *all,
                     struct problem *problem);

/* Reads a core type's `presets`, over the inherited ones with which `own` comes in. */
int presets_read_own(struct arena *arena, const struct yml_node *mapping,
                     const struct catalog_presets *all, struct catalog_presets *own,
                     struct problem *problem);

/* Ignores case. NULL if there is none. */
struct catalog_preset *presets_find(const struct catalog_presets *presets, const char *name);
