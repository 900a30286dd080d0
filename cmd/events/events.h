/* The text of `memstall events`. Each function appends to `b`, or gives a negative errno. */
#pragma once

#include "cmd/survey/survey.h"

/* Every signal, configured or not, on each core type, and the plan for the configured ones. */
int events_format_table(const struct survey *survey, struct buffer *b);
int events_format_json(const struct survey *survey, struct buffer *b);

/* The events that custom signals can name: sysfs's, the catalog's, the event tables' and
 * libpfm4's. `pattern` is a glob, or text within a name or description, in any case. Returns how
 * many match. */
int events_format_native(const struct survey *survey, const char *pattern, bool json,
                         struct buffer *b);
