/* Native event names, through libpfm4, which is started only when one is asked for. */
#pragma once

#include "collector/perf/plan/plan.h"

/* Encodes `name`, with its unit masks and modifiers, from the table `table` ("skx"), which need
 * not be this machine's; or, if that is NULL, from the tables that libpfm4 detects here.
 * -ENOENT if there is no such event; -EINVAL, described in `problem`, if the rest is wrong. */
int libpfm_encode(const char *table, const char *name, struct plan_event *event,
                  struct problem *problem);

/* Whether the installed libpfm4 has that table, and whether it finds that hardware here. */
bool libpfm_has_table(const char *table);
bool libpfm_detects(const char *table);

/* Calls `fn` with each event and unit mask of `table` or, if that is NULL, of each core table that
 * libpfm4 detects here. */
typedef void (*libpfm_event_fn)(void *context, const char *table, const char *name,
                                const char *description);
void libpfm_list(const char *table, libpfm_event_fn fn, void *context);
