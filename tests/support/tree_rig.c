#include "tests/support/tree_rig.h"

#include <stdio.h>
#include <string.h>

#include "tests/support/rig.h"
#include "tests/support/unit.h"

void tree_rig_done(struct tree_rig *rig) {
    cgroup_tree_free(rig->tree);
    assert_int_equal(sim_open_descriptors(rig->sim), 0);
    config_free(rig->config);
    sim_free(rig->sim);
}

void tree_configure(struct tree_rig *rig, const char *keys) {
    char yaml[1024];
    snprintf(yaml, sizeof(yaml), "cgroups: {%s}", keys);
    _cleanup_(config_freep) struct config *old = rig->config;
    rig->config = rig_parse(yaml);
    if (old) {
        cgroup_tree_configure(rig->tree, &rig->config->cgroups);
        return;
    }
    struct kernel *kernel = sim_kernel(rig->sim);
    struct cgroup_hierarchy hierarchy;
    struct problem problem;
    assert_int_equal(cgroup_hierarchy_find(kernel, CGROUP_FOR_WORKLOADS, &hierarchy, &problem), 0);
    assert_int_equal(cgroup_tree_new(kernel, &hierarchy, &rig->config->cgroups, &rig->tree), 0);
    cgroup_tree_set_mode(rig->tree, CGROUP_TREE_ALL);
}

void tree_run(struct tree_rig *rig, unsigned seconds) {
    for (unsigned i = 0; i < seconds; i++) {
        sim_advance(rig->sim, NS_PER_S);
        assert_int_equal(cgroup_tree_refresh(rig->tree), 0);
    }
}

struct cgroup_series *tree_work_for(struct tree_rig *rig, const char *path, double seconds) {
    __u64 ancestors[HOOK_ANCESTORS] = {0};
    uint64_t id = sim_cgroup_create(rig->sim, path);
    _cleanup_free_ char *parent = strdup(path);
    for (size_t i = 0; i < HOOK_ANCESTORS && *parent; i++) {
        *strrchr(parent, '/') = '\0';
        ancestors[i] = sim_cgroup_create(rig->sim, parent);
    }
    return cgroup_tree_resolve(rig->tree, id, ancestors, HOOK_ANCESTORS,
                               (uint64_t)(seconds * NS_PER_S));
}

struct cgroup_series *tree_work(struct tree_rig *rig, const char *path) {
    return tree_work_for(rig, path, 1e-6);
}

bool tree_exports(const struct tree_rig *rig, const char *path) {
    size_t found = 0;
    for (size_t i = 0; i < cgroup_tree_size(rig->tree); i++)
        found += strcmp(cgroup_tree_at(rig->tree, i)->labels.cgroup, path) == 0;
    assert_in_range(found, 0, 1);
    return found;
}
