/* One reading of a cgroup's own files. Pressure is only ever in cgroup v2, and the memory files are
 * wherever the memory controller is, so either may be in another hierarchy than the cgroup. */
#pragma once

#include "collector/cgroupfs/branches.h"
#include "collector/cgroupfs/members.h"
#include "collector/cgroups/hierarchy.h"

#define MAX_NUMA_NODES 1024 /* Linux's own limit */

enum stats_group {
    STATS_PRESSURE,
    STATS_MEMORY,
    STATS_GROUP_COUNT,
};

/* Pressure is in microseconds. Each resource has "some" and then "full". */
enum stats_counter {
    STATS_CPU_SOME,
    STATS_CPU_FULL,
    STATS_MEMORY_SOME,
    STATS_MEMORY_FULL,
    STATS_IO_SOME,
    STATS_IO_FULL,
    STATS_REFAULTS,
    STATS_COUNTER_COUNT,
};

enum stats_gauge {
    STATS_ANON,
    STATS_ANON_HUGE,
    STATS_FILE,
    STATS_GAUGE_COUNT,
};

static inline enum stats_group stats_group_of(enum stats_counter counter) {
    return counter == STATS_REFAULTS ? STATS_MEMORY : STATS_PRESSURE;
}

/* The labels of a counter of pressure. */
const char *stats_resource(enum stats_counter counter);
const char *stats_kind(enum stats_counter counter);

/* The NUMA nodes that have memory; none on a host with only one. */
struct memory_nodes {
    size_t n;
    int ids[MAX_NUMA_NODES];
};

int memory_nodes_read(struct kernel *kernel, struct memory_nodes *ret);

enum stats_status {
    STATS_READ,
    STATS_NO_HIERARCHY, /* none that could have the files is mounted */
    STATS_NO_FILE,      /* or not even the path, there */
    STATS_OTHER_MEMBERS,
    STATS_UNKNOWN_MEMBERS,
    STATS_STATUS_COUNT,
};

/* The directory that has a group of files. */
struct stats_origin {
    enum stats_status status;
    int error;      /* for STATS_NO_FILE */
    uint64_t inode; /* of the first file; another one has counters that began at zero */
    struct members_check check;
};

/* What could not be read is NaN. */
struct stats_reading {
    uint64_t read_ns; /* 0 before the first reading */
    struct stats_origin origins[STATS_GROUP_COUNT];
    double counters[STATS_COUNTER_COUNT];
    double gauges[STATS_GAUGE_COUNT];
};

/* For one batch of readings. It holds the mounts open, which keeps them from being unmounted. */
struct stats_reader {
    struct kernel *kernel;
    const struct cgroup_hierarchy *hierarchy;
    const struct memory_nodes *nodes;
    struct branches *branches;                     /* may be NULL if every reading is thorough */
    uint64_t sweep_ns;                             /* a branch is read once after this */
    struct kernel_mount mounts[STATS_GROUP_COUNT]; /* an empty path where there is none */
};

/* Set all but `mounts` before this. */
void stats_reader_open(struct stats_reader *reader);
void stats_reader_close(struct stats_reader *reader);

/* Reads the cgroup at `path` in the reader's hierarchy. `reading` holds that path's last reading,
 * or zeros. Unless `is_thorough`, it leaves out what nothing suggests has changed since then.
 * `ret_node_bytes` gets a value for each of the reader's nodes. */
void stats_read(const struct stats_reader *reader, const char *path, bool is_thorough,
                struct stats_reading *reading, double *ret_node_bytes);
