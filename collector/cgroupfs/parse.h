/* The text of a cgroup's files. A number that is missing or malformed gives NaN. */
#pragma once

#include "base/buffer.h"

#define PRESSURE_BYTES 256 /* more than such a file has */

/* From cpu.pressure, memory.pressure or io.pressure: the total of the line `kind`, which is "some"
 * or "full", in microseconds. cpu.pressure has "full" since Linux 5.13. */
double parse_pressure_us(const char *text, const char *kind);

/* All of these include the cgroup's descendants. */
struct memory_stat {
    double refaults; /* pages */
    double anon_bytes, anon_huge_bytes, file_bytes;
};

struct memory_stat parse_memory_stat(const char *text, bool v1);

/* From memory.numa_stat: the anonymous and file memory on each of the nodes, with descendants'. */
void parse_numa_stat(const char *text, bool v1, const int *nodes, size_t n_nodes,
                     double *ret_bytes);

/* From cgroup.procs: appends each process id, as a pid_t. Processes of another PID namespace, which
 * v2 lists as 0, are left out. */
void parse_processes(const char *text, struct buffer *pids);
