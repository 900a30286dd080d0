#include "cmd/verify/environment.h"

#define CACHE_FILE "%s/devices/system/cpu/cpu%d/cache/index%d/%s"

static void read_caches(struct kernel *k, struct environment *env) {
    long long level;

    for (int i = 0; kernel_read_number(k, &level, CACHE_FILE, k->sysfs, env->cpu, i, "level") >= 0;
         i++) {
        _cleanup_free_ char *type = NULL, *size = NULL;

        if (level < 1 || level >= (long long)ARRAY_SIZE(env->cache_bytes) ||
            kernel_read_text(k, &type, CACHE_FILE, k->sysfs, env->cpu, i, "type") < 0 ||
            kernel_read_text(k, &size, CACHE_FILE, k->sysfs, env->cpu, i, "size") < 0)
            continue;
        if (strcmp(type, "Instruction") != 0)
            env->cache_bytes[level] = strtoul(size, NULL, 10) * 1024; /* always as "32K" */
    }
}

static size_t read_free_bytes(struct kernel *k) {
    _cleanup_free_ char *text = NULL;

    if (kernel_read_text(k, &text, "%s/meminfo", k->procfs) < 0)
        return 0;
    const char *value = host_find_field(text, "MemAvailable");
    return value ? strtoul(value, NULL, 10) * 1024 : 0;
}

void environment_find(struct kernel *kernel, const struct host *host, const struct cpuset *allowed,
                      int cpu, struct environment *ret) {
    const struct host_cpu *home = &host->cpus[cpu];

    *ret = (struct environment){.cpu = cpu,
                                .other_cpu = -1,
                                .far_cpu = -1,
                                .near_node = -1,
                                .far_node = -1,
                                .free_bytes = read_free_bytes(kernel)};
    read_caches(kernel, ret);

    CPUSET_FOREACH (other, &host->online) {
        const struct host_cpu *c = &host->cpus[other];
        /* Vendors disagree on whether a node in the same socket is remote; another socket is. */
        bool far = c->socket != home->socket && c->numa_node != home->numa_node &&
                   c->numa_node >= 0 && home->numa_node >= 0;

        if (far) {
            ret->near_node = home->numa_node;
            ret->far_node = c->numa_node;
        }
        if (other == cpu || !cpuset_has(allowed, other))
            continue;
        ret->other_cpu = other;
        if (far)
            ret->far_cpu = other;
    }
}
