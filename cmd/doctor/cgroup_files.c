#include "cmd/doctor/cgroup_files.h"

#include <math.h>

#include "collector/cgroupfs/reading.h"
#include "collector/cgroups/cpu_time.h"

#define MAX_GAPS 16

/* The cgroups that lack some series for one reason. */
struct file_gap {
    const char *subject, *reason, *example;
    size_t n_cgroups;
};

struct file_census {
    struct stats_reader reader;
    size_t n_cgroups, n_read[STATS_GROUP_COUNT], n_gaps;
    struct file_gap gaps[MAX_GAPS];
};

static const char *const subjects[] = {[STATS_PRESSURE] = "pressure", [STATS_MEMORY] = "memory"};

static void add_gap(struct file_census *c, const char *subject, const char *reason,
                    const struct cgroup_series *series) {
    struct file_gap *gap = c->gaps, *end = c->gaps + c->n_gaps;
    while (gap < end && (gap->subject != subject || strcmp(gap->reason, reason) != 0))
        gap++;
    if (gap == c->gaps + MAX_GAPS)
        return;
    if (gap == end)
        c->gaps[c->n_gaps++] = (struct file_gap){subject, reason, series->labels.cgroup};
    gap->n_cgroups++;
}

static bool has_directory(struct kernel *kernel, const char *mount, const char *path) {
    char directory[PATH_MAX];
    uint64_t inode;
    snprintf(directory, sizeof(directory), "%s%s", mount, path);
    return kernel->ops->inode(kernel, directory, &inode) >= 0;
}

/* With psi=0, Linux leaves the files out, and older versions refuse to read them. */
static const char *explain_no_file(const struct stats_reader *reader, enum stats_group group,
                                   const char *path, int error) {
    const char *mount = reader->mounts[group].path;
    long long is_on = 1;
    if (error == -EACCES || error == -EPERM)
        return "the files may not be read; grant CAP_DAC_READ_SEARCH";
    if (error != -ENOENT && error != -EOPNOTSUPP)
        return strerror(-error);
    if (!has_directory(reader->kernel, mount, path))
        return group == STATS_PRESSURE
                   ? "cgroup v2 has no such path"
                   : "the memory hierarchy has no such path; for a unit, set MemoryAccounting=yes";
    if (group == STATS_MEMORY)
        return "the memory controller is off there; set MemoryAccounting=yes, or add it to the "
               "parent's cgroup.subtree_control, and boot without cgroup_disable=memory";
    kernel_read_number(reader->kernel, &is_on, "%s%s/cgroup.pressure", mount, path);
    return is_on ? "the kernel keeps none for cgroups; it needs CONFIG_PSI, and to boot with psi=1 "
                   "and without cgroup_disable=pressure"
                 : "cgroup.pressure is 0 there; write 1 to it";
}

static const char *explain(const struct stats_reader *reader, enum stats_group group,
                           const char *path, const struct stats_origin *origin) {
    if (origin->status == STATS_NO_HIERARCHY)
        return group == STATS_PRESSURE ? "only cgroup v2 has it, and that is not mounted"
                                       : "no hierarchy with the memory controller is mounted";
    if (origin->status == STATS_OTHER_MEMBERS)
        return "the files are in another hierarchy, where that path has other processes";
    if (origin->status == STATS_UNKNOWN_MEMBERS)
        return "the files are in another hierarchy, and it cannot be seen whether that path has "
               "the same processes there; in a container, use the host's PID namespace";
    return explain_no_file(reader, group, path, origin->error);
}

static void check_memory_keys(struct file_census *c, const struct cgroup_series *series,
                              const struct stats_reading *reading, const double *node_bytes) {
    if (isnan(reading->counters[STATS_REFAULTS]))
        add_gap(c, "refaults",
                "memory.stat has none, so MemstallWorkloadThrashing cannot fire; cgroup v1 has "
                "them since Linux 6.1",
                series);
    if (isnan(reading->gauges[STATS_ANON_HUGE]))
        add_gap(c, "huge pages", "memory.stat has none; it needs CONFIG_TRANSPARENT_HUGEPAGE",
                series);
    if (c->reader.nodes->n > 0 && isnan(node_bytes[0]))
        add_gap(c, "NUMA", "there is no memory.numa_stat; cgroup v2 has it since Linux 5.10",
                series);
}

static void check_cgroup(struct file_census *c, const struct cgroup_series *series) {
    struct stats_reading reading = {0};
    double node_bytes[MAX_NUMA_NODES];
    stats_read(&c->reader, series->path, true, &reading, node_bytes);
    c->n_cgroups++;
    for (enum stats_group group = 0; group < STATS_GROUP_COUNT; group++) {
        const struct stats_origin *origin = &reading.origins[group];
        if (origin->status == STATS_READ)
            c->n_read[group]++;
        else
            add_gap(c, subjects[group], explain(&c->reader, group, series->path, origin), series);
    }
    if (reading.origins[STATS_MEMORY].status == STATS_READ)
        check_memory_keys(c, series, &reading, node_bytes);
}

/* Tries the cgroups that have tasks and that the daemon would read; failing those, the root. */
static void take_census(struct file_census *c, struct cgroup_tree *tree) {
    cgroup_tree_set_mode(tree, CGROUP_TREE_LEAVES);
    cgroup_tree_choose_leaves(tree, SIZE_MAX);
    stats_reader_open(&c->reader);
    for (size_t i = 0; i < cgroup_tree_size(tree); i++) {
        const struct cgroup_series *series = cgroup_tree_at(tree, i);
        if (cgroup_tree_is_innermost(tree, series) &&
            cgroup_has_tasks(c->reader.kernel, c->reader.hierarchy, series->path))
            check_cgroup(c, series);
    }
    if (c->n_cgroups == 0)
        check_cgroup(c, cgroup_tree_root(tree));
    stats_reader_close(&c->reader);
}

static void report(const struct file_census *c, struct findings *f) {
    for (enum stats_group group = 0; group < STATS_GROUP_COUNT; group++)
        if (c->n_read[group] > 0)
            findings_add(f, SEVERITY_OK, subjects[group], "read for %zu of %zu cgroups, in %s",
                         c->n_read[group], c->n_cgroups, c->reader.mounts[group].path);
    for (const struct file_gap *gap = c->gaps; gap < c->gaps + c->n_gaps; gap++)
        if (gap->n_cgroups == c->n_cgroups && c->n_cgroups > 1)
            findings_add(f, SEVERITY_WARNING, gap->subject, "no series: %s", gap->reason);
        else
            findings_add(f, SEVERITY_WARNING, gap->subject,
                         "no series for %zu of %zu cgroups, such as %s: %s", gap->n_cgroups,
                         c->n_cgroups, gap->example, gap->reason);
    if (c->n_read[STATS_MEMORY] > 0 && c->reader.nodes->n == 0)
        findings_add(f, SEVERITY_NOTE, "NUMA", "no series, as all memory is on one node");
}

void doctor_check_cgroup_files(struct kernel *kernel, const struct cgroup_hierarchy *hierarchy,
                               const struct cgroup_config *config, struct findings *f) {
    if (config->kernel_stats_interval_ns == 0) {
        findings_add(f, SEVERITY_NOTE, "cgroup files",
                     "no pressure, refaults or memory, as cgroups.kernel_stats_interval is off");
        return;
    }
    _cleanup_(cgroup_tree_freep) struct cgroup_tree *tree = NULL;
    struct memory_nodes nodes;
    int r = memory_nodes_read(kernel, &nodes) ?: cgroup_tree_new(kernel, hierarchy, config, &tree);
    if (r < 0) {
        findings_add(f, SEVERITY_WARNING, "cgroup files", "not tried: %s", strerror(-r));
        return;
    }
    struct file_census census = {{kernel, hierarchy, &nodes}};
    take_census(&census, tree);
    report(&census, f);
}
