/* A custom event by its name: ours, perf's, the catalog's, an event table's or libpfm4's. */
#pragma once

#include "collector/perf/plan/custom_event.h"

/* `text` may end in modifiers. -ENOENT if nothing knows the name, and -EINVAL if it cannot be
 * counted as written; c->problem describes both. */
int resolve_name(struct custom_event *c, const char *text);
