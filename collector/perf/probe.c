#include "collector/perf/probe.h"

#include <errno.h>

#define MOST_COUNTERS 32

struct probe_events {
    uint64_t general; /* any general counter can take it, and no fixed one */
    uint64_t cycles;
};

struct probe {
    struct kernel *kernel;
    uint32_t type;
    int cpu;
    int fds[MOST_COUNTERS + 1];
    unsigned n;
};

static bool find_events(const struct host_core_type *type, struct probe_events *ret) {
    if (host_core_is_intel(type))
        *ret = (struct probe_events){0xc4, 0x3c}; /* branches */
    else if (host_core_is_arm(type))
        *ret = (struct probe_events){0x08, 0x11}; /* instructions */
    else if (strncmp(type->id, "AuthenticAMD-", 13) == 0)
        *ret = (struct probe_events){0xc0, 0x76}; /* instructions */
    else
        return false;
    return true;
}

static int grow(struct probe *p, uint64_t config) {
    /* Arm's driver leaves a disabled leader out of its check unless enable_on_exec is set, which
     * does nothing else to an event of a whole CPU. */
    const struct perf_event_attr attr = {.size = PERF_ATTR_SIZE_VER1,
                                         .type = p->type,
                                         .config = config,
                                         .disabled = p->n == 0,
                                         .enable_on_exec = p->n == 0,
                                         .exclude_guest = true};
    int fd = p->kernel->ops->perf_open(p->kernel, &attr, p->cpu, p->n ? p->fds[0] : -1, -1);
    if (fd >= 0)
        p->fds[p->n++] = fd;
    return fd;
}

struct plan_pmu_size probe_pmu_size(struct kernel *kernel, const struct host_core_type *type,
                                    int cpu) {
    struct plan_pmu_size size = {0};
    struct probe_events events;
    if (!type->pmu || !find_events(type, &events))
        return size;
    struct probe p = {kernel, type->pmu->type, cpu};
    int r = 0;
    while (r >= 0 && p.n < MOST_COUNTERS)
        r = grow(&p, events.general);
    if (r == -EINVAL && p.n > 0) {
        size.general_counters = p.n;
        size.lacks_fixed = grow(&p, events.cycles) == -EINVAL;
    }
    /* Members first: closing the leader would set them counting. */
    while (p.n > 0)
        kernel->ops->close(kernel, p.fds[--p.n]);
    return size;
}
