/* Work of a known size, for the programs that tests and benchmarks count. */
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

#include "base/macros.h"

#define WORK_PAGE 65536 /* at least one page on every architecture */

static inline void must(int ok, const char *what) {
    if (!ok) {
        perror(what);
        exit(1);
    }
}

static inline double seconds_on(clockid_t clock) {
    struct timespec t;
    clock_gettime(clock, &t);
    return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
}

static inline void rest(double seconds) {
    nanosleep(&(struct timespec){(time_t)seconds, (long)(seconds * 1e9) % 1000000000}, NULL);
}

/* Moves this process to the cgroup with that directory. */
static inline void move_to(const char *cgroup) {
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/cgroup.procs", cgroup);
    _cleanup_close_ int fd = open(path, O_WRONLY);
    must(fd >= 0 && write(fd, "0", 1) == 1, path);
}

/* Exactly one page fault. */
static inline void fault(void) {
    static char page[WORK_PAGE] __attribute__((aligned(WORK_PAGE)));
    *(volatile char *)page = 1;
    madvise(page, WORK_PAGE, MADV_DONTNEED);
}
