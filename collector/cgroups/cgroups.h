/* The cgroups of this host as they come and go, and which series each one's work belongs to. */
#pragma once

#include "base/problem.h"
#include "collector/kernel/kernel.h"
#include "collector/snapshot/snapshot.h"
#include "config/config.h"

struct cgroup_hierarchy {
    char mount[512];
    bool v1;
    bool partial; /* only a subtree is visible, as in a container with its own cgroup namespace */
};

/* Finds the hierarchy for CGROUP_MODE_BPF (v2, else the v1 one with perf_event) or for
 * CGROUP_MODE_PERF (whichever has perf_event). */
int cgroup_hierarchy_find(struct kernel *kernel, enum cgroup_mode mode,
                          struct cgroup_hierarchy *ret, struct problem *problem);

/* An exported cgroup. It outlives the directory by `linger`, and is reused if the path returns. */
struct cgroup_series {
    struct cgroup_labels labels; /* they never change */
    void *account;               /* the sampler's; the tree calls free() on it with the series */
};

/* Starts fetching a series, and the start of its labels' text. */
void cgroup_series_prefetch(const struct cgroup_series *series);

struct cgroup_tree;

/* Scans the hierarchy; what exists now counts as old. `config` must outlive its use here. */
int cgroup_tree_new(struct kernel *kernel, const struct cgroup_hierarchy *hierarchy,
                    const struct cgroup_config *config, struct cgroup_tree **ret);
void cgroup_tree_free(struct cgroup_tree *tree);
DEFINE_CLEANUP(struct cgroup_tree *, cgroup_tree_free)

/* Applies new limits. Series that still qualify go on as they are; the rest linger. */
void cgroup_tree_configure(struct cgroup_tree *tree, const struct cgroup_config *config);

/* Catches up with the hierarchy and the clock. Only this call frees series. After a failure the
 * tree is usable, and catches up later. */
int cgroup_tree_refresh(struct cgroup_tree *tree);

/* The series that takes work done by cgroup `id`: its own, made now if it qualifies, or else its
 * nearest exported ancestor's. `ancestors` (parent first, 0 past the root) places a cgroup that
 * was never seen. One that has just been removed still reaches its own series. Never NULL. */
struct cgroup_series *cgroup_tree_resolve(struct cgroup_tree *tree, uint64_t id,
                                          const __u64 *ancestors, size_t n_ancestors);

/* Starts fetching what resolving these cgroups will read. Each step of a look-up misses the cache,
 * and taking the same step for many lets the misses overlap. */
void cgroup_tree_prefetch(const struct cgroup_tree *tree, const struct hook_key *keys, size_t n);

/* The series of "/", which always exists. */
struct cgroup_series *cgroup_tree_root(struct cgroup_tree *tree);

/* Every series, lingering ones included. Indices hold until the next refresh. */
size_t cgroup_tree_size(const struct cgroup_tree *tree);
struct cgroup_series *cgroup_tree_at(const struct cgroup_tree *tree, size_t index);

/* Live cgroups other than the root. */
uint64_t cgroup_tree_live(const struct cgroup_tree *tree);

/* Those of them whose work goes, or would go, to an ancestor. */
uint64_t cgroup_tree_folded(const struct cgroup_tree *tree);

/* Changes whenever what cgroup_tree_leaves() lists may have. */
uint64_t cgroup_tree_generation(const struct cgroup_tree *tree);

/* Lists, oldest first, the live cgroups other than the root that qualify for a series (max_count
 * aside) and have no descendant that does. `directory` is the full path in the filesystem. `fn` may
 * call cgroup_tree_resolve(); a negative return from it stops the listing and is the result. */
int cgroup_tree_leaves(struct cgroup_tree *tree,
                       int (*fn)(void *context, uint64_t id, const char *directory), void *context);
