/* The driver of cgroups.mode off: CPUs only. */
#include "collector/perf/attribution/driver.h"

static int start(struct driver *d, UNUSED struct problem *problem) {
    driver_start_cpus(d);
    return 0;
}

static void read_period(struct driver *d, UNUSED const struct cpuset *last) {
    COUNTING_CPU_FOREACH (cpu, d->setup) {
        cpu_counters_read(cpu, d->setup->kernel);
        deltas_add_period(d->deltas, cpu);
    }
    driver_read_busy_times(d);
}

static void apply(struct driver *d) {
    deltas_apply(d->deltas);
}

const struct driver_ops none_driver = {
    CGROUP_MODE_OFF, "off", sizeof(struct driver), start, read_period, apply,
};
