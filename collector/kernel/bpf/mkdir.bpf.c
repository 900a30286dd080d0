/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Queues the id, parent and name of each new cgroup. inotify reports only a name, and a cgroup that
 * has been removed again can no longer be asked for its id. */
#include "collector/kernel/bpf/cgroup_types.bpf.h"

char LICENSE[] SEC("license") = "Dual MIT/GPL";

const volatile enum hierarchy_kind hierarchy;

struct {
    __uint(type, BPF_MAP_TYPE_QUEUE);
    __uint(value_size, sizeof(struct mkdir_record));
    __uint(max_entries, MKDIR_QUEUE_LENGTH);
} mkdirs SEC(".maps");

/* Each hierarchy numbers its cgroups by itself, so another's ids would be mistaken for ours. */
static __always_inline int is_followed(struct cgroup *cgroup) {
    int is_v2 = BPF_CORE_READ(cgroup, root, hierarchy_id) == 0;
    if (hierarchy == HIERARCHY_V2)
        return is_v2;
    __u64 controller = controller_of(hierarchy);
    return !is_v2 && (BPF_CORE_READ(cgroup, root, subsys_mask) >> controller & 1);
}

/* The kernel fires this before the directory becomes visible, so before any task can be in it. */
SEC("raw_tp/cgroup_mkdir")
int memstall_mkdir(__u64 *arguments) {
    struct cgroup *cgroup = (struct cgroup *)arguments[0];
    if (!is_followed(cgroup))
        return 0;
    struct mkdir_record record = {0};
    record.id = BPF_CORE_READ(cgroup, kn, id);
    record.parent_id = BPF_CORE_READ(cgroup, self.parent, cgroup, kn, id);
    const char *name = BPF_CORE_READ(cgroup, kn, name);
    if (bpf_probe_read_kernel_str(record.name, sizeof(record.name), name) > 0)
        bpf_map_push_elem(&mkdirs, &record, BPF_EXIST);
    return 0;
}
