/* The configuration: YAML in, a checked and immutable struct out. */
#pragma once

#include "base/cpuset.h"
#include "config/custom_signals.h"
#include "config/signals.h"
#include "config/workload_rules.h"

#define CONFIG_DEFAULT_LISTEN "127.0.0.1:10064"
#define CONFIG_MAX_GLOBS 256
#define CONFIG_MAX_RULES 64

/* Values of `max_counters` other than a positive number. */
enum {
    MAX_COUNTERS_AUTO = 0,
    MAX_COUNTERS_ALL = -1,
};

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

struct config {
    struct yml_node *tree; /* holds the strings; NULL without a file */
    const char *path;      /* NULL without a file */
    uint64_t interval_ns;
    const char *listen;         /* already checked by listen_address_parse() */
    bool signals[SIGNAL_COUNT]; /* by name, or through the profiles default and full */
    bool minimal;               /* also whatever fits without multiplexing */
    struct custom_signal custom[CONFIG_MAX_CUSTOM_SIGNALS];
    size_t n_custom;
    int max_counters;
    struct cpuset excluded_cpus; /* as typed; host_excludes() has the whole rule */
    bool include_nohz_full;
    struct cgroup_config cgroups;
};

/* Reads `path`, or gives the defaults if it is NULL. A failure is described as
 * "file:line: key: what is wrong". */
int config_load(const char *path, struct config **ret, struct problem *problem);

/* The same for text in memory; `name` stands for the file in messages. */
int config_parse(const char *name, const char *text, size_t size, struct config **ret,
                 struct problem *problem);

void config_free(struct config *config);
DEFINE_CLEANUP(struct config *, config_free)
