/* One JSON file of events. */
#pragma once

#include <jansson.h>

#include "config/event_tables/table_types.h"

/* Gives the file's list of events: perf's whole file, or Intel's "Events". A file of other JSON,
 * such as perf's metricgroups.json, gives NULL. *bytes_read sums the files of one CPU. Failures but
 * -ENOMEM are described as "path:line: what is wrong". */
int event_file_read(const char *path, size_t *bytes_read, json_t **ret, struct problem *problem);

/* The same for `size` bytes in memory, with a NUL after them. */
int event_file_parse(const char *path, const char *text, size_t size, json_t **ret,
                     struct problem *problem);

/* Whether a file of this name defines the Arm architecture's events, and so is no one CPU's. */
bool event_file_is_architectures(const char *name);

/* Completes `fields`, of the file `path`, from the event that its ArchStdEvent names. *architecture
 * starts as NULL, and keeps the definitions, which are looked for beside the file and above it. */
int event_file_add_architecture(const char *path, json_t *fields, json_t **architecture,
                                size_t *bytes_read, struct problem *problem);
