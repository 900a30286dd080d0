/* The user's own rules for naming workloads: `cgroups.workloads`. */
#pragma once

#include <regex.h>

#include "config/yaml_node.h"

struct workload_rule {
    regex_t match;    /* POSIX extended, against the cgroup's path and then its names */
    const char *name; /* in the YAML tree; $1 to $9 stand for the match's groups */
};

/* After a success, `match` needs regfree(). */
int workload_rule_read(const struct yml_node *node, struct workload_rule *rule,
                       struct problem *problem);
