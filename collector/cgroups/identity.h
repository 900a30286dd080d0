/* Whether a cgroup may have a series, and with which labels. */
#pragma once

#include "collector/cgroups/names.h"
#include "collector/cgroups/series.h"

/* By max_depth, include and exclude, and by what kind of cgroup it is. */
bool identity_is_selected(const struct cgroup_config *config, const char *path,
                          const struct cgroup_path *parsed);

/* Makes the candidate series of a cgroup; NULL without memory. */
struct series *identity_new_series(const struct cgroup_config *config, const char *path,
                                   const struct cgroup_path *parsed, const struct names *names);
