#include "collector/cgroupfs/reading.h"

#include <math.h>

#include "base/cpuset.h"
#include "collector/cgroupfs/parse.h"

#define MEMORY_STAT_BYTES 8192
#define NUMA_STAT_BYTES 32768 /* has the lines that matter for some hundreds of nodes */

/* So much is cause to compare a cgroup's processes again. */
#define NOTABLE_PRESSURE_US 1e6
#define NOTABLE_REFAULTS 100

const char *stats_resource(enum stats_counter counter) {
    return counter <= STATS_CPU_FULL ? "cpu" : counter <= STATS_MEMORY_FULL ? "memory" : "io";
}

const char *stats_kind(enum stats_counter counter) {
    return counter % 2 ? "full" : "some";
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

void stats_reader_open(struct stats_reader *reader) {
    reader->mounts[STATS_PRESSURE].path = reader->hierarchy->pressure_mount;
    reader->mounts[STATS_MEMORY].path = reader->hierarchy->memory_mount;
    for (struct kernel_mount *m = reader->mounts; m < reader->mounts + STATS_GROUP_COUNT; m++)
        m->fd = *m->path ? reader->kernel->ops->open_directory(reader->kernel, m->path) : -1;
}

void stats_reader_close(struct stats_reader *reader) {
    for (struct kernel_mount *m = reader->mounts; m < reader->mounts + STATS_GROUP_COUNT; m++)
        if (m->fd >= 0)
            reader->kernel->ops->close(reader->kernel, TAKE_FD(m->fd));
}

/* The arguments of stats_read(). */
struct stats_job {
    const struct stats_reader *reader;
    const char *path;
    bool is_thorough;
    struct stats_reading *reading;
    double *node_bytes;
};

/* The first file stands for all. Another that cannot be read is empty, and so gives NaN. */
static int read_files(const struct stats_job *job, enum stats_group group,
                      struct kernel_file *files, size_t n) {
    struct kernel *kernel = job->reader->kernel;
    struct stats_origin *origin = &job->reading->origins[group];
    uint64_t inode;
    int r =
        kernel->ops->read_files(kernel, &job->reader->mounts[group], job->path, files, n, &inode);
    if (r >= 0 && inode != origin->inode)
        *origin = (struct stats_origin){.inode = inode};
    return r;
}

/* Whether the last reading of a resource's pressure, whose first counter is `some`, still holds. */
static bool is_unchanged(const struct stats_job *job, const struct branch *branch,
                         enum stats_counter some) {
    enum branch_resource resource = some == STATS_IO_SOME ? BRANCH_IO : BRANCH_MEMORY;
    return branch && some != STATS_CPU_SOME && !isnan(job->reading->counters[some]) &&
           branch->quiet_since_ns[resource] < job->reading->read_ns;
}

static int read_pressure_files(const struct stats_job *job, const struct branch *branch) {
    static const char *const names[] = {"cpu.pressure", "memory.pressure", "io.pressure"};
    char texts[ARRAY_SIZE(names)][PRESSURE_BYTES];
    struct kernel_file files[ARRAY_SIZE(names)];
    enum stats_counter firsts[ARRAY_SIZE(names)];
    size_t n = 0;
    for (enum stats_counter some = 0; some < STATS_REFAULTS; some += 2)
        if (!is_unchanged(job, branch, some)) {
            files[n] = (struct kernel_file){names[some / 2], texts[n], PRESSURE_BYTES};
            firsts[n++] = some;
        }
    int r = read_files(job, STATS_PRESSURE, files, n);
    for (size_t i = 0; r >= 0 && i < n; i++)
        for (enum stats_counter c = firsts[i]; c <= firsts[i] + 1; c++)
            job->reading->counters[c] = parse_pressure_us(texts[i], stats_kind(c));
    return r;
}

static int read_pressure(const struct stats_job *job) {
    const struct stats_reader *reader = job->reader;
    const struct branch *branch = reader->branches ? branches_find(reader->branches, reader->kernel,
                                                                   &reader->mounts[STATS_PRESSURE],
                                                                   job->path, reader->sweep_ns)
                                                   : NULL;
    const struct stats_origin *origin = &job->reading->origins[STATS_PRESSURE];
    uint64_t inode = origin->inode;
    bool may_skip = branch && inode && !job->is_thorough;
    int r = read_pressure_files(job, may_skip ? branch : NULL);
    /* The last reading tells nothing of a cgroup that has taken the path since. */
    return may_skip && origin->inode != inode ? read_pressure_files(job, NULL) : r;
}

static int read_memory(const struct stats_job *job) {
    char text[MEMORY_STAT_BYTES], numa_text[NUMA_STAT_BYTES];
    struct kernel_file files[] = {{"memory.stat", text, sizeof(text)},
                                  {"memory.numa_stat", numa_text, sizeof(numa_text)}};
    const struct memory_nodes *nodes = job->reader->nodes;
    bool v1 = job->reader->hierarchy->memory_v1;
    int r = read_files(job, STATS_MEMORY, files, nodes->n ? 2 : 1);
    if (r < 0)
        return r;
    struct memory_stat stat = parse_memory_stat(text, v1);
    job->reading->counters[STATS_REFAULTS] = stat.refaults;
    job->reading->gauges[STATS_ANON] = stat.anon_bytes;
    job->reading->gauges[STATS_ANON_HUGE] = stat.anon_huge_bytes;
    job->reading->gauges[STATS_FILE] = stat.file_bytes;
    if (nodes->n)
        parse_numa_stat(numa_text, v1, nodes->ids, nodes->n, job->node_bytes);
    return 0;
}

static struct members_check figures_of(enum stats_group group, const struct stats_reading *r) {
    const double *c = r->counters;
    if (group == STATS_MEMORY)
        return (struct members_check){.activity = c[STATS_REFAULTS] / NOTABLE_REFAULTS,
                                      .bytes = r->gauges[STATS_ANON] + r->gauges[STATS_FILE]};
    double us = c[STATS_CPU_SOME] + c[STATS_MEMORY_SOME] + c[STATS_IO_SOME];
    return (struct members_check){.activity = us / NOTABLE_PRESSURE_US};
}

static enum stats_status check_members(const struct stats_job *job, enum stats_group group) {
    const struct stats_reader *reader = job->reader;
    struct members_check *check = &job->reading->origins[group].check;
    struct members_check now = figures_of(group, job->reading);
    if (job->is_thorough || members_check_is_due(check, &now))
        members_check_renew(check, &now, reader->kernel, reader->hierarchy->mount,
                            reader->mounts[group].path, job->path);
    return check->result == MEMBERS_SAME     ? STATS_READ
           : check->result == MEMBERS_DIFFER ? STATS_OTHER_MEMBERS
                                             : STATS_UNKNOWN_MEMBERS;
}

static enum stats_status read_group(const struct stats_job *job, enum stats_group group) {
    const char *mount = job->reader->mounts[group].path;
    if (!*mount)
        return STATS_NO_HIERARCHY;
    int r = group == STATS_PRESSURE ? read_pressure(job) : read_memory(job);
    job->reading->origins[group].error = r;
    if (r < 0)
        return STATS_NO_FILE;
    return strcmp(mount, job->reader->hierarchy->mount) == 0 ? STATS_READ
                                                             : check_members(job, group);
}

static void fill_with_nan(double *values, size_t n) {
    for (size_t i = 0; i < n; i++)
        values[i] = NAN;
}

static void clear_group(const struct stats_job *job, enum stats_group group) {
    if (group == STATS_PRESSURE) {
        fill_with_nan(job->reading->counters, STATS_REFAULTS);
        return;
    }
    job->reading->counters[STATS_REFAULTS] = NAN;
    fill_with_nan(job->reading->gauges, STATS_GAUGE_COUNT);
    fill_with_nan(job->node_bytes, job->reader->nodes->n);
}

void stats_read(const struct stats_reader *reader, const char *path, bool is_thorough,
                struct stats_reading *reading, double *ret_node_bytes) {
    const struct stats_job job = {reader, path, is_thorough, reading, ret_node_bytes};
    for (enum stats_group group = 0; group < STATS_GROUP_COUNT; group++)
        if ((reading->origins[group].status = read_group(&job, group)) != STATS_READ)
            clear_group(&job, group);
    reading->read_ns = kernel_now(reader->kernel);
    /* For the whole host this is undefined, and Linux writes zero. */
    if (strcmp(path, "/") == 0 && !reader->hierarchy->partial)
        reading->counters[STATS_CPU_FULL] = NAN;
}
