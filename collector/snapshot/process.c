#include "collector/snapshot/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/macros.h"

static double cpu_seconds(int who) {
    struct rusage usage = {0};
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void add_memory(struct snapshot_process *process) {
    char text[128] = "";
    uint64_t virtual_pages, resident_pages;
    _cleanup_close_ int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, text, sizeof(text) - 1) < 0 ||
        sscanf(text, "%" SCNu64 " %" SCNu64, &virtual_pages, &resident_pages) != 2)
        return;
    process->virtual_bytes += virtual_pages * (uint64_t)getpagesize();
    process->resident_bytes += resident_pages * (uint64_t)getpagesize();
}

static uint64_t count_descriptors(void) {
    /* Since Linux 6.2 the folder's size is the count, which saves listing thousands of them. */
    struct stat st;
    if (stat("/proc/self/fd", &st) == 0 && st.st_size > 0)
        return (uint64_t)st.st_size;

    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return 0;
    uint64_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return MAX(count, 1) - 1; /* less the folder's own */
}

void snapshot_process_add_self(struct snapshot_process *process) {
    struct rlimit limit;
    process->cpu_seconds += cpu_seconds(RUSAGE_SELF) + cpu_seconds(RUSAGE_CHILDREN);
    add_memory(process);
    process->open_fds += count_descriptors();
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        process->max_fds = MAX(process->max_fds, limit.rlim_cur);
}
