#include "collector/perf/proc_stat.h"

#include <string.h>

enum stat_field {
    STAT_IDLE = 3,
    STAT_IOWAIT = 4,
    STAT_STEAL = 7,
    STAT_GUEST = 8,
    STAT_GUEST_NICE = 9,
    STAT_FIELDS,
};

static struct cpu_times parse_times(char *fields) {
    uint64_t ns[STAT_FIELDS], tick_ns = NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
    for (size_t i = 0; i < STAT_FIELDS; i++)
        ns[i] = strtoull(fields, &fields, 10) * tick_ns;
    return (struct cpu_times){ns[STAT_IDLE] + ns[STAT_IOWAIT] + ns[STAT_STEAL],
                              ns[STAT_GUEST] + ns[STAT_GUEST_NICE]};
}

int proc_stat_read(struct sampler *s, void (*fn)(struct station *, const struct cpu_times *)) {
    _cleanup_free_ char *text = NULL;
    int r = kernel_read_text(s->kernel, &text, "%s/stat", s->kernel->procfs);
    for (char *line = text; line && (line = strstr(line, "\ncpu"));) {
        unsigned long cpu = strtoul(line + strlen("\ncpu"), &line, 10);
        struct station *station = cpu < s->n_stations ? s->stations[cpu] : NULL;
        struct cpu_times times = parse_times(line);
        if (station && station->is_started)
            fn(station, &times);
    }
    return r;
}
