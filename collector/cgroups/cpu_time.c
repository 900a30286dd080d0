#include "collector/cgroups/cpu_time.h"

#include <ctype.h>

/* What follows `key` at the start of a line, or NULL. */
static const char *value_of(const char *text, const char *key) {
    const char *at = strstr(text, key);
    while (at && at != text && at[-1] != '\n')
        at = strstr(at + 1, key);
    return at ? at + strlen(key) : NULL;
}

int cpu_time_parse(const char *text, bool v1, uint64_t *ret) {
    const char *number = v1 ? text : value_of(text, "usage_usec ");
    uint64_t unit_ns = v1 ? 1 : NS_PER_US;
    if (!number || !isdigit((unsigned char)*number))
        return -EINVAL;
    char *end;
    uint64_t value = strtoull(number, &end, 10);
    if ((*end && *end != '\n') || value > INT64_MAX / unit_ns)
        return -EINVAL;
    *ret = value * unit_ns;
    return 0;
}

int cpu_time_read(struct kernel *kernel, const struct cgroup_hierarchy *h, const char *path,
                  uint64_t *ret) {
    _cleanup_free_ char *text = NULL;
    if (!*h->cpu_mount)
        return -ENOENT;
    int r = kernel_read_text(kernel, &text, "%s%s/%s", h->cpu_mount, path,
                             h->cpu_v1 ? "cpuacct.usage" : "cpu.stat");
    return r < 0 ? r : cpu_time_parse(text, h->cpu_v1, ret);
}

bool cgroup_has_own_tasks(struct kernel *kernel, const struct cgroup_hierarchy *h,
                          const char *path) {
    _cleanup_free_ char *text = NULL;
    return kernel_read_text(kernel, &text, "%s%s/cgroup.procs", h->mount, path) < 0 || *text;
}

bool cgroup_has_tasks(struct kernel *kernel, const struct cgroup_hierarchy *h, const char *path) {
    _cleanup_free_ char *text = NULL;
    if (h->v1)
        return cgroup_has_own_tasks(kernel, h, path);
    return kernel_read_text(kernel, &text, "%s%s/cgroup.events", h->mount, path) < 0 ||
           !value_of(text, "populated 0");
}
