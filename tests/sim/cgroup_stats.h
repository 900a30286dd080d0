/* A simulated cgroup's pressure and memory files, as cgroup v2 has them.
 *
 * They follow from what is set here, and not from what the cgroup's tasks do. Until then, a cgroup
 * without children is healthy, with amounts that depend on its path. Text that a test writes to
 * such a file with sim_write_file() is served as it is. */
#pragma once

#include "tests/sim/sim.h"

/* A cgroup's own part; its files add its descendants'. */
struct sim_memory {
    double anon_bytes, anon_huge_bytes, file_bytes;
    double remote_share; /* of the bytes, spread evenly over the nodes but the first */
    double refaults;     /* a second */
    /* The shares of time in which some task waits. All of them wait for half of that. */
    double cpu_pressure, memory_pressure, io_pressure;
};

/* Changes made through the result apply from now. Call again for later ones. */
struct sim_memory *sim_cgroup_memory(struct sim *sim, const char *path);

/* Makes the cgroup read a file over and over that does not fit in its memory. */
void sim_cgroup_thrash(struct sim *sim, const char *path);

/* The rest is for the simulator itself. */
struct cgroup;
struct node;

/* A zeroed cgroup with room for these statistics. Release it with free(). */
struct cgroup *cgroup_stats_alloc(void);
/* Makes the files of a cgroup that has been filled in. */
void cgroup_stats_start(struct sim *sim, struct cgroup *cgroup, const char *folder);
void cgroup_stats_end(struct sim *sim, struct cgroup *cgroup);
/* The text of one of these files, from malloc; NULL for any other file. */
char *cgroup_stats_format(struct sim *sim, const struct node *file);
