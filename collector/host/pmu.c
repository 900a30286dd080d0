#include "collector/host/pmu.h"

#include <fnmatch.h>
#include <limits.h>

#include "base/text.h"

#define DEVICES "%s/bus/event_source/devices"
#define NAME_SIZE (NAME_MAX + 1)

static int add_name(void *names, const struct kernel_dirent *entry) {
    char *name = buffer_add_zeros(names, NAME_SIZE);
    if (!name)
        return -ENOMEM;
    snprintf(name, NAME_SIZE, "%s", entry->name);
    return 0;
}

static int compare_names(const void *a, const void *b) {
    return strverscmp(a, b);
}

/* Lists a directory as records of NAME_SIZE bytes, sorted, since the kernel lists them in no useful
 * order. A missing directory is an empty one. */
static int list_names(struct kernel *kernel, const char *path, struct buffer *names) {
    int r = kernel->ops->list_directory(kernel, path, add_name, names);
    if (r < 0 && r != -ENOENT)
        return r;
    if (names->size > 0)
        qsort(names->data, names->size / NAME_SIZE, NAME_SIZE, compare_names);
    return 0;
}

static int read_pmu(struct kernel *kernel, const struct cpuset *online, struct host_pmu *pmu) {
    long long type;
    int r = kernel_read_number(kernel, &type, DEVICES "/%s/type", kernel->sysfs, pmu->name);
    if (r < 0)
        return r;
    pmu->type = (uint32_t)type;

    pmu->kind = PMU_CORE;
    r = kernel_read_cpus(kernel, &pmu->cpus, DEVICES "/%s/cpus", kernel->sysfs, pmu->name);
    if (r != -ENOENT)
        return r;
    pmu->kind = PMU_SHARED;
    r = kernel_read_cpus(kernel, &pmu->cpus, DEVICES "/%s/cpumask", kernel->sysfs, pmu->name);
    if (r != -ENOENT)
        return r;
    pmu->kind = strcmp(pmu->name, "cpu") == 0 ? PMU_CORE : PMU_PER_CPU;
    pmu->cpus = *online;
    return 0;
}

int host_pmus_discover(struct kernel *kernel, const struct cpuset *online, struct host_pmu **ret,
                       size_t *ret_n) {
    char path[PATH_MAX];
    snprintf(path, sizeof(path), DEVICES, kernel->sysfs);
    _cleanup_(buffer_done) struct buffer names = {0};
    int r = list_names(kernel, path, &names);
    if (r < 0)
        return r;

    _cleanup_free_ struct host_pmu *pmus = calloc(names.size / NAME_SIZE + 1, sizeof(*pmus));
    if (!pmus)
        return -ENOMEM;
    size_t n = 0;
    for (size_t at = 0; at < names.size; at += NAME_SIZE) {
        snprintf(pmus[n].name, sizeof(pmus[n].name), "%s", names.data + at);
        r = read_pmu(kernel, online, &pmus[n]);
        /* One driver's odd files, or its module being unloaded, must not hide the others. */
        if (r == -ENOENT || r == -EINVAL || r == -ERANGE)
            continue;
        if (r < 0)
            return r;
        n++;
    }
    *ret = TAKE_PTR(pmus);
    *ret_n = n;
    return 0;
}

void host_pmu_family(const char *name, char family[HOST_PMU_NAME_SIZE]) {
    snprintf(family, HOST_PMU_NAME_SIZE, "%s", name);
    char *number = strrchr(family, '_');
    if (number && consists_of(number + 1, DIGITS))
        *number = '\0';
}

bool host_pmu_matches(const struct host_pmu *pmu, const char *pattern) {
    char family[sizeof(pmu->name)];
    host_pmu_family(pmu->name, family);
    size_t prefix = starts_with(family, "uncore_") ? strlen("uncore_") : 0;
    return fnmatch(pattern, pmu->name, 0) == 0 || fnmatch(pattern, pmu->name + prefix, 0) == 0 ||
           strcmp(pattern, family) == 0 || strcmp(pattern, family + prefix) == 0;
}

int host_pmu_read(struct kernel *kernel, const struct host_pmu *pmu, const char *folder,
                  const char *name, char **ret) {
    if (!pmu->formats)
        return kernel_read_text(kernel, ret, DEVICES "/%s/%s/%s", kernel->sysfs, pmu->name, folder,
                                name);
    for (const char *const *format = pmu->formats; *format; format += 2)
        if (strcmp(folder, "format") == 0 && strcmp(format[0], name) == 0)
            return (*ret = strdup(format[1])) ? 0 : -ENOMEM;
    return -ENOENT;
}

int host_pmu_list_events(struct kernel *kernel, const struct host_pmu *pmu, host_pmu_event_fn fn,
                         void *context) {
    if (pmu->formats)
        return 0;
    char path[PATH_MAX];
    snprintf(path, sizeof(path), DEVICES "/%s/events", kernel->sysfs, pmu->name);
    _cleanup_(buffer_done) struct buffer names = {0};
    int r = list_names(kernel, path, &names);
    for (size_t at = 0; r >= 0 && at < names.size; at += NAME_SIZE) {
        if (strchr(names.data + at, '.')) /* an event's scale, unit and so on */
            continue;
        _cleanup_free_ char *terms = NULL;
        r = host_pmu_read(kernel, pmu, "events", names.data + at, &terms);
        if (r >= 0)
            r = fn(context, names.data + at, terms);
    }
    return r;
}
