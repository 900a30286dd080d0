/* The user's own rules for naming workloads: `cgroups.workloads`. */
#pragma once

#include <regex.h>

#include "config/yaml_node.h"

struct workload_rule {
    regex_t match; /* POSIX extended, against the cgroup's path and then its names */
    char *name;    /* $1 to $9 stand for the match's groups */
};

/* After a failure there is nothing to release. */
int workload_rule_read(const struct yml_node *node, struct workload_rule *rule,
                       struct problem *problem);
void workload_rule_done(struct workload_rule *rule);
