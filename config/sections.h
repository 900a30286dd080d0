/* The readers behind config_parse(), one for each part of the file. Each takes a node that may be
 * NULL, and may leave its output half filled on failure, for config_free() to release. */
#pragma once

#include "config/config.h"
#include "config/yaml.h"

int config_read_custom_signals(const struct yml_node *list, struct config *config,
                               struct problem *problem);
int config_read_cgroups(const struct yml_node *section, struct cgroup_config *cgroups,
                        struct problem *problem);
int config_read_workloads(const struct yml_node *list, struct cgroup_config *cgroups,
                          struct problem *problem);

/* The bounds are durations too, so that a complaint can quote them. */
int config_read_duration(const struct yml_node *node, const char *min, const char *max,
                         uint64_t *ret_ns, struct problem *problem);
