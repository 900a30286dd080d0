/* Recognising the cgroups of virtual machines and of containers that boot a whole system. */
#pragma once

#include "collector/cgroups/words.h"

/* Whether the cgroup `name`, in the cgroup `parent`, is a machine's; if so, writes its workload. */
bool machine_parse(const char *parent, const char *name, char ret[WORKLOAD_SIZE]);

/* Whether `name` begins the tree of a guest that the service or scope `unit` runs. The units in
 * that tree are the guest's, and must not be taken for the host's. */
bool machine_is_inside_unit(const char *unit, const char *name);
