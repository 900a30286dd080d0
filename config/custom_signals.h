/* The `custom_signals` list of the configuration. The planner checks what each event means. */
#pragma once

#include "config/yaml_node.h"

#define CONFIG_MAX_CUSTOM_SIGNALS 16
#define CONFIG_MAX_NAME 48 /* of a custom signal, without its NUL */

struct custom_signal {
    char *name; /* as typed; exported as custom_<name> */
    char *event;
    char *help;
    unsigned line; /* of `event` in the file, for the planner's errors */
};

/* Appends to `signals`, which has *n of them. After a failure the last may be half filled. */
int custom_signal_read(const struct yml_node *node,
                       struct custom_signal signals[CONFIG_MAX_CUSTOM_SIGNALS], size_t *n,
                       struct problem *problem);
void custom_signal_done(struct custom_signal *signal);
