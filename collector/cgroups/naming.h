/* Labelling a series, and labelling it again when the rules change or its name turns up. */
#pragma once

#include "collector/cgroups/lookup.h"
#include "collector/cgroups/series.h"
#include "config/config.h"

/* All that is known of one cgroup's name. */
struct naming {
    struct cgroup_path parsed;
    struct names names;
    bool is_named; /* by the files of a runtime or the kubelet */
};

/* Fills in `ret`, whatever the result, which is that of name_lookup_find(); or 0 for a cgroup that
 * only its path names. */
int naming_look_up(struct name_lookup *lookup, const char *path, struct naming *ret);

/* Sets a series' labels and keeps its totals. If the look-up found no names, those that the series
 * has stay: a removed container's files are gone. */
int naming_apply(const struct naming *naming, const struct cgroup_config *config,
                 struct series *series);
