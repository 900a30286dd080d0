/* The `cgroups` section of the configuration. */
#pragma once

#include "config/workload_rules.h"

#define CONFIG_MAX_GLOBS 256
#define CONFIG_MAX_RULES 64

/* `max_descriptors: auto`, which grows with the number of CPUs. */
#define MAX_DESCRIPTORS_AUTO 0U

enum cgroup_mode {
    CGROUP_MODE_AUTO,
    CGROUP_MODE_BPF,
    CGROUP_MODE_PERF,
    CGROUP_MODE_OFF,
};

struct cgroup_config {
    enum cgroup_mode mode;
    unsigned max_depth;
    unsigned max_count;
    char *include[CONFIG_MAX_GLOBS]; /* globs */
    size_t n_include;
    char *exclude[CONFIG_MAX_GLOBS];
    size_t n_exclude;
    uint64_t min_age_ns;
    uint64_t linger_ns;
    double overhead_budget; /* a share of each CPU, such as 0.01; 0 when "off" */
    struct workload_rule workloads[CONFIG_MAX_RULES];
    size_t n_workloads;
    const char *host_root;    /* where the host's /var and /run are found, for names; "/" */
    unsigned max_descriptors; /* the budget of mode perf, or MAX_DESCRIPTORS_AUTO */
    uint64_t kernel_stats_interval_ns; /* between reads of a cgroup's own files; 0 when "off" */
};

/* `section` is NULL for the defaults. The strings stay in its tree. Call cgroup_config_done()
 * after a failure too. */
int cgroup_config_read(const struct yml_node *section, struct cgroup_config *config,
                       struct problem *problem);
void cgroup_config_done(struct cgroup_config *config);
