#include "daemon/footprint.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "base/macros.h"

/* Listing descriptors takes time for each one, and a large host has thousands. */
#define RECOUNT_NS (10 * NS_PER_S)

static double seconds(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static double cpu_seconds(int who) {
    struct rusage usage = {0};
    getrusage(who, &usage);
    return seconds(usage.ru_utime) + seconds(usage.ru_stime);
}

int footprint_init(struct footprint *f) {
    struct timeval now;
    gettimeofday(&now, NULL);
    *f = (struct footprint){.start_time_seconds = seconds(now)};
    f->statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    return f->statm < 0 ? -errno : 0;
}

void footprint_done(struct footprint *f) {
    closep(&f->statm);
    f->statm = -1;
}

static void count_descriptors(struct footprint *f) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        f->max_fds = limit.rlim_cur;
    DIR *dir = opendir("/proc/self/fd");
    if (!dir)
        return;
    uint64_t entries = 0;
    while (readdir(dir))
        entries++;
    closedir(dir);
    f->open_fds = MAX(entries, 3) - 3; /* ".", ".." and the listing's own */
}

static void measure_memory(const struct footprint *f, struct snapshot_process *ret) {
    char text[128] = {0}, *rest;
    if (pread(f->statm, text, sizeof(text) - 1, 0) <= 0)
        return;
    ret->virtual_bytes = strtoull(text, &rest, 10) * getpagesize();
    ret->resident_bytes = strtoull(rest, NULL, 10) * getpagesize();
}

void footprint_measure(struct footprint *f, uint64_t now_ns, struct snapshot_process *ret) {
    if (now_ns >= f->recount_ns) {
        count_descriptors(f);
        f->recount_ns = now_ns + RECOUNT_NS;
    }
    measure_memory(f, ret);
    ret->open_fds = f->open_fds;
    ret->max_fds = f->max_fds;
    ret->start_time_seconds = f->start_time_seconds;
    /* With the time of past servers, so that the total does not fall when one is replaced. */
    ret->cpu_seconds = cpu_seconds(RUSAGE_SELF) + cpu_seconds(RUSAGE_CHILDREN);
}
