/* Whether anything in a branch, which is a top-level cgroup such as system.slice, has waited for
 * memory or I/O. Pressure includes descendants, so while a branch's total stands still, those of
 * all its cgroups do too, and their files need not be read. */
#pragma once

#include <limits.h>

#include "collector/kernel/kernel.h"

#define MAX_BRANCHES 16

enum branch_resource {
    BRANCH_MEMORY,
    BRANCH_IO,
    BRANCH_RESOURCE_COUNT,
};

struct branch {
    char name[NAME_MAX + 2]; /* with its leading slash */
    uint64_t read_ns;
    double totals_us[BRANCH_RESOURCE_COUNT];
    uint64_t quiet_since_ns[BRANCH_RESOURCE_COUNT];
};

/* The branches that were asked for last. Zero is a valid start. */
struct branches {
    struct branch all[MAX_BRANCHES];
};

/* The branch above the cgroup at `path`, as read at `fresh_ns` or later; NULL if it has none. */
const struct branch *branches_find(struct branches *branches, struct kernel *kernel,
                                   const struct kernel_mount *mount, const char *path,
                                   uint64_t fresh_ns);
