#include "collector/host/host.h"

void host_free(struct host *host) {
    if (!host)
        return;
    free(host->cpus);
    free(host->pmus);
    free(host);
}

const char *host_find_field(const char *text, const char *key) {
    for (const char *line = text; *line; line += *line == '\n') {
        const char *rest = starts_with(line, key) ?: "", *colon = rest + strspn(rest, " \t");
        if (*colon == ':')
            return colon + 1 + strspn(colon + 1, " \t");
        line = strchrnul(line, '\n');
    }
    return NULL;
}

bool host_excludes(const struct host *host, const struct config *config, int cpu) {
    return cpuset_has(&config->excluded_cpus, cpu) ||
           (cpuset_has(&host->nohz_full, cpu) && !config->include_nohz_full);
}

void host_find_excluded(const struct host *host, const struct config *config, struct cpuset *ret) {
    *ret = (struct cpuset){0};
    for (int cpu = 0; cpu < CPUSET_SIZE; cpu++)
        if (host_excludes(host, config, cpu))
            cpuset_add(ret, cpu);
}

bool host_describe_nohz_full(const struct host *host, const struct config *config,
                             struct buffer *b) {
    struct cpuset cpus = host->nohz_full;
    cpuset_subtract(&cpus, &config->excluded_cpus);
    if (cpuset_count(&cpus) == 0)
        return false;
    buffer_puts(b, "the nohz_full CPUs ");
    cpuset_format(&cpus, b);
    buffer_puts(b, config->include_nohz_full
                       ? " are counted, and so interrupted, as cpus.include_nohz_full asks"
                       : " are left alone, so their work is in no series; to count there, which "
                         "interrupts them, set cpus.include_nohz_full: true");
    return !b->failed;
}
