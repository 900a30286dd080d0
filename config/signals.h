/* The built-in signals, as the build makes them of config/signals.yaml. */
#pragma once

#include <stdbool.h>

enum signal_id {
#include "signal_ids.inc" /* SIGNAL_CYCLES, SIGNAL_L3_MISSES and so on */
    SIGNAL_COUNT,
};

/* What a count belongs to. Only SCOPE_CPU counts are also attributed to cgroups. */
enum signal_scope {
    SCOPE_CPU,
    SCOPE_SOCKET,
    SCOPE_CACHE,
    SCOPE_COUNT,
};

extern const char *const scope_names[SCOPE_COUNT + 1]; /* NULL ends them */

struct signal_definition {
    const char *name;
    enum signal_scope scope;
    bool in_default; /* part of the `default` profile; `full` has every signal */
    const char *help;
};

extern const struct signal_definition signal_definitions[SIGNAL_COUNT];

/* Whether the kernel counts it with a software event, which needs no PMU. */
static inline bool signal_is_software(int id) {
    return id == SIGNAL_PAGE_FAULTS || id == SIGNAL_MAJOR_PAGE_FAULTS ||
           id == SIGNAL_CONTEXT_SWITCHES || id == SIGNAL_MIGRATIONS;
}

/* The signal_id of `name`, or -ENOENT. */
int signal_find(const char *name);
