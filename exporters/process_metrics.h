/* The series about memstall's two processes. The sampler puts its share in each sample, and the
 * server exports the sum of both. */
#pragma once

#include "collector/metrics/table.h"

struct process_usage {
    double cpu_seconds;
    double resident_bytes, virtual_bytes;
    double open_fds, max_fds;
};

/* The calling process's; 0 for what /proc/self does not give. The CPU time includes children that
 * were waited for, so that the sum does not fall when a server is replaced. */
struct process_usage process_usage_read(void);

/* In the sampler: adds its own series to a sample. */
void process_metrics_add_sampler(struct metrics *sample, const struct process_usage *usage,
                                 double start_time_seconds, bool reload_successful);

/* In the server: fills `own`, the table that is served after `sample`. */
void process_metrics_add_server(struct metrics *own, const struct metrics *sample,
                                const struct process_usage *usage, uint64_t log_lines_dropped);

/* Adds memstall_build_info alone. */
void process_metrics_add_version(struct metrics *own);
