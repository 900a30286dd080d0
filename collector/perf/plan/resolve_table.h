/* A custom event by its name in the configuration's event tables. */
#pragma once

#include "collector/perf/plan/custom_event.h"
#include "config/event_tables/event_tables.h"

/* The table of the resolver's core type; NULL if the configuration has no event_tables. */
const struct event_table *resolver_table(const struct resolver *resolver);

/* -ENOENT if there is no such event. With the pattern `pmu`, it is an uncore event of those PMUs,
 * and `others` replace its terms; otherwise both are NULL. */
int resolve_table_name(struct custom_event *c, const char *name, const char *pmu,
                       const struct event_terms *others);

/* Adds to c->problem, which has libpfm4's answer, what tables would do or did for an unknown name.
 * Returns -ENOENT. */
int resolve_table_explain_unknown(struct custom_event *c, const char *name);
