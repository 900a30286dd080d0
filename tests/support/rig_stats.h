/* The series from the cgroups' own files, in a rig's latest table. One that is absent is NaN. */
#pragma once

#include "tests/support/rig.h"

/* `family` is without "memstall_cgroup_". The first column with `label` counts, which may be NULL.
 */
static inline double rig_stat(const struct rig *rig, const char *path, const char *family,
                              const struct label *label) {
    char name[96];
    snprintf(name, sizeof(name), "memstall_cgroup_%s", family);
    struct metric_block block = metrics_find_block(rig->metrics, name);
    for (size_t row = 0; row < block.n_rows; row++)
        if (strcmp(block_label(&block, row, "cgroup"), path) == 0)
            return block_value(&block, row, block_find_column(&block, name, label));
    return __builtin_nan("");
}

#define rig_refaults(rig, path) rig_stat(rig, path, "refaults_total", NULL)
/* Of the kind "some". */
#define rig_pressure(rig, path, resource)                                                          \
    rig_stat(rig, path, "pressure_seconds_total", &(struct label){"resource", resource})
#define rig_memory(rig, path, kind)                                                                \
    rig_stat(rig, path, "memory_bytes", &(struct label){"kind", kind})
#define rig_node_memory(rig, path, node)                                                           \
    rig_stat(rig, path, "numa_memory_bytes", &(struct label){"numa_node", node})
