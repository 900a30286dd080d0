/* The configuration's `event_tables`: the vendors' event files, in perf's JSON or in Intel's. */
#pragma once

#include "config/event_tables/table_types.h"

struct event_tables;

/* One core type's events; or none, and the reason. */
struct event_table {
    struct table_event *events;
    size_t n_events;
    struct problem problem;
};

/* `path` is a file, one CPU's folder or a whole tree. This reads nothing yet. NULL without memory.
 */
struct event_tables *event_tables_new(const char *path);
void event_tables_free(struct event_tables *tables);
DEFINE_CLEANUP(struct event_tables *, event_tables_free)

const char *event_tables_path(const struct event_tables *tables);

/* Finds what would be wrong on any CPU. It reads the mapfile and the files at the top, but not
 * every CPU's folder of a tree. */
int event_tables_check(const struct event_tables *tables, struct problem *problem);

/* Reads the files of `cpu` the first time only, so that planning again changes no event. The result
 * is never NULL, and lasts as long as `tables`. */
const struct event_table *event_tables_read(struct event_tables *tables,
                                            const struct table_cpu *cpu);

/* Ignores case, and takes libpfm4's colon for a dot. */
bool event_names_equal(const char *a, const char *b);
