/* Reading what backs one signal or preset. */
#pragma once

#include "collector/perf/catalog/reader.h"

#define CATALOG_MAX_COUNTERS 32

/* `entry` comes in zeroed, or as inherited from another core. A node with `fidelity` replaces it,
 * and one without amends it. An event without `counters` gets a mask of all ones. */
void entry_read(struct reader *r, const yaml_node_t *node, enum signal_scope scope,
                struct catalog_entry *entry);

/* The id of the hardware signal `name`, or else -1 and a failure. */
int entry_read_signal(struct reader *r, const yaml_node_t *node, const char *name);

/* "2" or "0-3"; all ones if `node` is NULL. */
uint32_t entry_read_counters(struct reader *r, const yaml_node_t *node);

/* Reads a core's `linux_constraints`. Without that key it has those of `base`, which may be NULL.
 */
void constraints_read(struct reader *r, const yaml_node_t *list, const struct catalog_core *base,
                      struct catalog_core *core);

/* Narrows the events' masks to the counters that `core` has. False if an event is left with none.
 */
bool entry_fit(struct catalog_entry *entry, const struct catalog_core *core);
