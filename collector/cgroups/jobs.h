/* Recognising the cgroups that batch schedulers and Nomad make for jobs. */
#pragma once

#include "collector/cgroups/words.h"

/* Whether the cgroup `name`, in the cgroup `parent` and the systemd unit `unit`, is a job's; if so,
 * writes its workload. */
bool job_parse(const char *unit, const char *parent, const char *name, char ret[WORKLOAD_SIZE]);
