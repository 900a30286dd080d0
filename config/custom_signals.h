/* The `custom_signals` list of the configuration. The planner checks what each event means. */
#pragma once

#include "config/yaml_node.h"

#define CONFIG_MAX_CUSTOM_SIGNALS 16
#define CONFIG_MAX_NAME 48  /* of a custom signal, without its NUL */
#define CONFIG_MAX_TEXT 512 /* of an event or a help text, likewise */

struct custom_signal {
    const char *name; /* as typed, in the YAML tree; exported as custom_<name> */
    char event[CONFIG_MAX_TEXT + 1];
    char help[CONFIG_MAX_TEXT + sizeof("The event .")];
    unsigned line; /* of `event` in the file, for the planner's errors */
};

/* Appends to `signals`, which has *n of them. The others must be zero. */
int custom_signal_read(const struct yml_node *node,
                       struct custom_signal signals[CONFIG_MAX_CUSTOM_SIGNALS], size_t *n,
                       struct problem *problem);
