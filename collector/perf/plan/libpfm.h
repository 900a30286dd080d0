/* Native event names, through libpfm4, which is loaded only when one is asked for. */
#pragma once

#include "collector/perf/plan/event_terms.h"
#include "collector/perf/plan/resolver.h"

struct libpfm_event {
    uint32_t type;
    uint64_t config, config1;
    char modifiers[EVENT_MAX_TEXT + 1]; /* those of the name, for the caller to apply */
};

/* Encodes `name`, with its unit masks, for the resolver's core type. -ENOENT if there is no such
 * event or no libpfm4, and -EINVAL if the rest is wrong; `problem` describes both. */
int libpfm_encode(const struct resolver *resolver, const char *name, struct libpfm_event *event,
                  struct problem *problem);

/* Loads the library, which the other functions do by themselves. */
int libpfm_load(struct problem *problem);

/* Whether the installed libpfm4 has a table such as "skx". */
bool libpfm_has_table(const char *table);

/* Calls `fn` with each event and unit mask of the resolver's core type or, with NULL for that, of
 * the kernel's generic and software events. Lists nothing without libpfm4. */
typedef void (*libpfm_event_fn)(void *context, const char *table, const char *name,
                                const char *description);
void libpfm_list(const struct resolver *resolver, libpfm_event_fn fn, void *context);
