/* The doctor's check of the cgroups' own files: which series they give here, and why not the rest.
 */
#pragma once

#include "cmd/doctor/findings.h"
#include "collector/cgroups/cgroups.h"

void doctor_check_cgroup_files(struct kernel *kernel, const struct cgroup_hierarchy *hierarchy,
                               const struct cgroup_config *config, struct findings *f);
