/* pin_counters: pins cycle events on every CPU until no counter is left, prints how many it holds,
 * and waits to be killed. */
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MAX_COUNTERS = 32
};

static bool pin_one(int cpu) {
    struct perf_event_attr attr = {
        .size = sizeof(attr),
        .type = PERF_TYPE_HARDWARE,
        .config = PERF_COUNT_HW_CPU_CYCLES,
        .pinned = true,
    };
    uint64_t count;
    int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, 0);
    /* A pinned event that found no counter reads as end of file. */
    return fd >= 0 && read(fd, &count, sizeof(count)) > 0;
}

int main(void) {
    int held = 0;
    for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++)
        for (int n = 0; n < MAX_COUNTERS && pin_one(cpu); n++)
            held++;
    printf("%d\n", held);
    fflush(stdout);
    return held > 0 ? pause() : 1;
}
