/* Telling whose a table is by what it holds. */
#pragma once

#include "config/event_tables/table_files.h"

/* Fails if the chosen files, which gave `events`, have another CPU's signature; or if they were
 * chosen without evidence, and lack that of `cpu`. */
int table_check_signature(const struct table_files *files, const struct table_cpu *cpu,
                          const struct table_event *events, size_t n_events,
                          struct problem *problem);

/* Says that no file is known to be for `cpu`, and the remedy. Returns -ENOENT. */
int table_fail_without_evidence(const struct table_files *files, const struct table_cpu *cpu,
                                struct problem *problem);
