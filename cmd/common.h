/* What the commands that print a report have in common. Both log their failures. */
#pragma once

#include "base/buffer.h"
#include "config/config.h"

/* Loads `path`, or the defaults if it is NULL, and checks its events too. Returns an exit status.
 */
int command_load_config(const char *path, struct config **ret);

/* Writes `text` to standard output. Returns an exit status. */
int command_print(const struct buffer *text);
