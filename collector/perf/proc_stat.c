#include "collector/perf/proc_stat.h"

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

int proc_stat_read(const struct setup *setup,
                   void (*fn)(struct cpu_counters *cpu, const struct cpu_times *times)) {
    _cleanup_free_ char *text = NULL;
    int r = kernel_read_text(setup->kernel, &text, "%s/stat", setup->kernel->procfs);
    for (char *line = text; line && (line = strstr(line, "\ncpu"));) {
        struct cpu_counters *cpu = counting_cpu(setup, strtoul(line + strlen("\ncpu"), &line, 10));
        struct cpu_times times = parse_times(line);
        if (cpu)
            fn(cpu, &times);
    }
    return r;
}
