/* What the simulated kernel tells of its cgroups, beyond their directories. */
#pragma once

#include "collector/kernel/kernel.h"

struct node;
struct sim;

/* Brings a file up to date before it is read, if it is one that a cgroup's tasks change. */
void cgroups_update_file(struct sim *sim, struct node *file);

/* In files.c. */
int files_read_several(struct kernel *k, const struct kernel_mount *mount, const char *directory,
                       struct kernel_file *files, size_t n, uint64_t *ret_inode);
int files_count_subdirectories(struct kernel *k, const char *path);

int sim_trace_mkdirs(struct kernel *k, enum hierarchy_kind hierarchy, struct mkdir_trace **ret);
