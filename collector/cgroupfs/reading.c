#include "collector/cgroupfs/reading.h"

#include <math.h>

#include "base/cpuset.h"
#include "collector/cgroupfs/parse.h"
#include "collector/cgroups/path.h"

const char *stats_resource(enum stats_counter counter) {
    return counter <= STATS_CPU_FULL ? "cpu" : counter <= STATS_MEMORY_FULL ? "memory" : "io";
}

const char *stats_kind(enum stats_counter counter) {
    return counter % 2 ? "full" : "some";
}

const char *stats_mount(const struct cgroup_hierarchy *hierarchy, enum stats_group group) {
    return group == STATS_PRESSURE ? hierarchy->pressure_mount : hierarchy->memory_mount;
}

int memory_nodes_read(struct kernel *kernel, struct memory_nodes *ret) {
    struct cpuset set = {0};
    int r = kernel_read_cpus(kernel, &set, "%s/devices/system/node/has_memory", kernel->sysfs);
    if (r == -ENOENT)
        r = kernel_read_cpus(kernel, &set, "%s/devices/system/node/online", kernel->sysfs);
    if (kernel_optional(r) < 0)
        return r;
    ret->n = 0;
    CPUSET_FOREACH (node, &set)
        if (ret->n < MAX_NUMA_NODES)
            ret->ids[ret->n++] = node;
    if (ret->n == 1)
        ret->n = 0;
    return 0;
}

/* A runtime names a container or a pod by its unique id, and puts it there in every hierarchy. */
static bool is_made_by_runtime(const char *path) {
    struct cgroup_path parsed;
    cgroup_path_parse(path, &parsed);
    return parsed.kind == CGROUP_CONTAINER || parsed.kind == CGROUP_POD;
}

/* For a directory in another hierarchy. Where no process can be seen, as in a DaemonSet or after
 * the last has ended, what was known before stands. */
static enum stats_status check_members(const struct stats_reader *reader, const char *path,
                                       const char *directory, struct stats_origin *origin) {
    char own[PATH_MAX];
    snprintf(own, sizeof(own), "%s%s", reader->hierarchy->mount, path);
    origin->members = members_compare(reader->kernel, own, directory) ?: origin->members;
    if (origin->members == MEMBERS_UNKNOWN && is_made_by_runtime(path))
        origin->members = MEMBERS_SAME;
    return origin->members == MEMBERS_SAME     ? STATS_READ
           : origin->members == MEMBERS_DIFFER ? STATS_OTHER_MEMBERS
                                               : STATS_UNKNOWN_MEMBERS;
}

/* The inode comes before the files. If the cgroup is replaced in between, its counters then seem to
 * have fallen, and are ignored until the next reading. */
static enum stats_status find_directory(const struct stats_reader *reader, enum stats_group group,
                                        const char *path, struct stats_origin *origin,
                                        char ret[PATH_MAX]) {
    const char *mount = stats_mount(reader->hierarchy, group);
    if (!*mount)
        return STATS_NO_HIERARCHY;
    uint64_t inode = 0;
    origin->error = snprintf(ret, PATH_MAX, "%s%s", mount, path) < PATH_MAX
                        ? reader->kernel->ops->inode(reader->kernel, ret, &inode)
                        : -ENAMETOOLONG;
    if (origin->error < 0)
        return STATS_NO_CGROUP;
    if (inode != origin->inode)
        *origin = (struct stats_origin){.inode = inode};
    bool is_own = strcmp(mount, reader->hierarchy->mount) == 0;
    return is_own ? STATS_READ : check_members(reader, path, ret, origin);
}

static int read_pressure(const struct stats_reader *reader, const char *directory,
                         struct stats_reading *reading) {
    for (enum stats_counter some = STATS_CPU_SOME; some <= STATS_IO_SOME; some += 2) {
        _cleanup_free_ char *text = NULL;
        int r = kernel_read_text(reader->kernel, &text, "%s/%s.pressure", directory,
                                 stats_resource(some));
        if (r < 0) /* a cgroup has all three files or none */
            return r;
        reading->counters[some] = parse_pressure_us(text, stats_kind(some));
        reading->counters[some + 1] = parse_pressure_us(text, stats_kind(some + 1));
    }
    return 0;
}

static int read_memory(const struct stats_reader *reader, const char *directory,
                       struct stats_reading *reading, double *node_bytes) {
    _cleanup_free_ char *text = NULL, *numa_text = NULL;
    bool v1 = reader->hierarchy->memory_v1;
    int r = kernel_read_text(reader->kernel, &text, "%s/memory.stat", directory);
    if (r < 0)
        return r;
    struct memory_stat stat = parse_memory_stat(text, v1);
    reading->counters[STATS_REFAULTS] = stat.refaults;
    reading->gauges[STATS_ANON] = stat.anon_bytes;
    reading->gauges[STATS_ANON_HUGE] = stat.anon_huge_bytes;
    reading->gauges[STATS_FILE] = stat.file_bytes;
    if (reader->nodes->n > 0 &&
        kernel_read_text(reader->kernel, &numa_text, "%s/memory.numa_stat", directory) >= 0)
        parse_numa_stat(numa_text, v1, reader->nodes->ids, reader->nodes->n, node_bytes);
    return 0;
}

static void fill_with_nan(double *values, size_t n) {
    for (size_t i = 0; i < n; i++)
        values[i] = NAN;
}

void stats_read(const struct stats_reader *reader, const char *path, struct stats_reading *reading,
                double *ret_node_bytes) {
    fill_with_nan(reading->counters, STATS_COUNTER_COUNT);
    fill_with_nan(reading->gauges, STATS_GAUGE_COUNT);
    fill_with_nan(ret_node_bytes, reader->nodes->n);
    for (enum stats_group group = 0; group < STATS_GROUP_COUNT; group++) {
        struct stats_origin *origin = &reading->origins[group];
        char directory[PATH_MAX];
        origin->status = find_directory(reader, group, path, origin, directory);
        if (origin->status != STATS_READ)
            continue;
        origin->error = group == STATS_PRESSURE
                            ? read_pressure(reader, directory, reading)
                            : read_memory(reader, directory, reading, ret_node_bytes);
        if (origin->error < 0)
            origin->status = STATS_NO_FILE;
    }
    /* For the whole host this is undefined, and Linux writes zero. */
    if (strcmp(path, "/") == 0 && !reader->hierarchy->partial)
        reading->counters[STATS_CPU_FULL] = NAN;
}
