/* mapfile.csv, in which perf and Intel say which events each CPU has, as a pure function of text.
 */
#pragma once

#include "config/event_tables/table_types.h"

struct mapfile_row {
    const char *path; /* from the mapfile's folder: perf names a folder, and Intel a file */
    bool is_for_one_core_type; /* of a hybrid */
    /* It takes every model of a family, and so also those that came after the table. */
    bool is_catch_all;
};

/* Calls `fn` with the rows of `cpu`, or with none if that is NULL. It cuts `text` to pieces, and
 * describes a bad row as "path:line: what is wrong". */
typedef void (*mapfile_row_fn)(void *context, const struct mapfile_row *row);
int mapfile_parse(const char *path, char *text, const struct table_cpu *cpu, mapfile_row_fn fn,
                  void *context, struct problem *problem);
