/* What the commands that print a report have in common. Failures are logged. */
#pragma once

#include "base/buffer.h"
#include "config/config.h"

/* Loads `path`, or the defaults if it is NULL, and checks its events. Returns an exit status. */
int command_load_config(const char *path, struct config **ret);

/* Logs only errors, unless debugging: the report says all that the collector would log. */
void command_log_only_errors(void);

/* Writes `text` to standard output. Returns an exit status. */
int command_print(const struct buffer *text);
