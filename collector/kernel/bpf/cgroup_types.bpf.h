/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The kernel's types for cgroups, with only the fields that are used. libbpf finds their offsets
 * in the running kernel's BTF. */
#pragma once

#include <linux/bpf.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "collector/kernel/bpf/cgroup_abi.h"

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
struct kernfs_node {
    const char *name;
    __u64 id;
};
struct cgroup_root {
    unsigned int subsys_mask;
    int hierarchy_id;
};
struct cgroup_subsys_state {
    struct cgroup *cgroup;
    struct cgroup_subsys_state *parent;
};
struct cgroup {
    struct cgroup_subsys_state self;
    struct kernfs_node *kn;
    struct cgroup_root *root;
};
struct css_set {
    struct cgroup_subsys_state *subsys[1];
    struct cgroup *dfl_cgrp;
};
#pragma clang attribute pop

enum cgroup_subsys_id {
    perf_event_cgrp_id,
    memory_cgrp_id,
    pids_cgrp_id,
};

/* The running kernel's number for the controller of a v1 hierarchy. `kind` is a constant to the
 * verifier, so a controller that this kernel lacks is never looked at. */
static __always_inline __u64 controller_of(enum hierarchy_kind kind) {
    if (kind == HIERARCHY_MEMORY)
        return bpf_core_enum_value(enum cgroup_subsys_id, memory_cgrp_id);
    if (kind == HIERARCHY_PIDS)
        return bpf_core_enum_value(enum cgroup_subsys_id, pids_cgrp_id);
    return bpf_core_enum_value(enum cgroup_subsys_id, perf_event_cgrp_id);
}
