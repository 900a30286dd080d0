#include "exporters/process_metrics.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define CPU_SECONDS "process_cpu_seconds_total"
#define RESIDENT_BYTES "process_resident_memory_bytes"
#define VIRTUAL_BYTES "process_virtual_memory_bytes"
#define OPEN_FDS "process_open_fds"
#define MAX_FDS "process_max_fds"
#define START_TIME "process_start_time_seconds"

static double read_cpu_seconds(int who) {
    struct rusage usage = {0};
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void read_memory(struct process_usage *usage) {
    char text[128] = "";
    double virtual_pages, resident_pages;
    _cleanup_close_ int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, text, sizeof(text) - 1) < 0 ||
        sscanf(text, "%lf %lf", &virtual_pages, &resident_pages) != 2)
        return;
    usage->virtual_bytes = virtual_pages * getpagesize();
    usage->resident_bytes = resident_pages * getpagesize();
}

static size_t count_descriptors(void) {
    /* Since Linux 6.2 the folder's size is the count, which saves listing thousands of them. */
    struct stat st;
    if (stat("/proc/self/fd", &st) == 0 && st.st_size > 0)
        return st.st_size;

    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return 0;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return MAX(count, 1) - 1; /* less the folder's own */
}

struct process_usage process_usage_read(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct process_usage usage = {
        .cpu_seconds = read_cpu_seconds(RUSAGE_SELF) + read_cpu_seconds(RUSAGE_CHILDREN),
        .open_fds = (double)count_descriptors(),
        .max_fds = (double)limit.rlim_cur,
    };
    read_memory(&usage);
    return usage;
}

void process_metrics_add_sampler(struct metrics *sample, const struct process_usage *usage,
                                 double start_time_seconds, bool reload_successful) {
    metrics_add_value(sample, "memstall_config_last_reload_successful", METRIC_GAUGE,
                      reload_successful,
                      "0 if the last reload failed and the earlier configuration is still in use.");
    metrics_add_value(sample, CPU_SECONDS, METRIC_INTERNAL, usage->cpu_seconds, "");
    metrics_add_value(sample, RESIDENT_BYTES, METRIC_INTERNAL, usage->resident_bytes, "");
    metrics_add_value(sample, VIRTUAL_BYTES, METRIC_INTERNAL, usage->virtual_bytes, "");
    metrics_add_value(sample, OPEN_FDS, METRIC_INTERNAL, usage->open_fds, "");
    metrics_add_value(sample, MAX_FDS, METRIC_INTERNAL, usage->max_fds, "");
    metrics_add_value(sample, START_TIME, METRIC_INTERNAL, start_time_seconds, "");
}

void process_metrics_add_version(struct metrics *own) {
    static const struct metric_family build_info = {"memstall_build_info", METRIC_INFO,
                                                    "The daemon's version."};
    metrics_begin_family(own, &build_info);
    metrics_add_series(own, LABELS({"version", MEMSTALL_VERSION}), 1);
}

void process_metrics_add_server(struct metrics *own, const struct metrics *sample,
                                const struct process_usage *usage, uint64_t log_lines_dropped) {
    metrics_add_value(own, "memstall_log_lines_dropped_total", METRIC_COUNTER,
                      (double)log_lines_dropped, "Log lines that standard error did not take.");
    metrics_add_value(own, CPU_SECONDS, METRIC_COUNTER,
                      metrics_value(sample, CPU_SECONDS) + usage->cpu_seconds,
                      "CPU time of the sampler and the server.");
    metrics_add_value(own, RESIDENT_BYTES, METRIC_GAUGE,
                      metrics_value(sample, RESIDENT_BYTES) + usage->resident_bytes,
                      "Resident memory of the sampler and the server.");
    metrics_add_value(own, VIRTUAL_BYTES, METRIC_GAUGE,
                      metrics_value(sample, VIRTUAL_BYTES) + usage->virtual_bytes,
                      "Virtual memory of the sampler and the server.");
    metrics_add_value(own, OPEN_FDS, METRIC_GAUGE,
                      metrics_value(sample, OPEN_FDS) + usage->open_fds,
                      "Open descriptors of the sampler and the server.");
    metrics_add_value(own, MAX_FDS, METRIC_GAUGE,
                      fmax(metrics_value(sample, MAX_FDS), usage->max_fds),
                      "Limit on a process's open descriptors.");
    metrics_add_value(own, START_TIME, METRIC_GAUGE, metrics_value(sample, START_TIME),
                      "Unix time at which the daemon started.");
    process_metrics_add_version(own);
}
