/* As in lscpu, a core is a set of thread siblings. `core_id` only names it, and cannot define it:
 * two dies of one socket may use the same ids, and two siblings may have different ones. */
#include <limits.h>

#include "collector/host/host.h"

#define NODES "%s/devices/system/node"

/* The folders `prefix`0, `prefix`1 and so on that a listing has found. */
struct numbered {
    const char *prefix;
    struct cpuset found;
};

static int note_numbered(void *context, const struct kernel_dirent *entry) {
    struct numbered *folders = context;
    const char *digits = starts_with(entry->name, folders->prefix);
    unsigned long number = consists_of(digits, DIGITS) ? strtoul(digits, NULL, 10) : ULONG_MAX;
    if (number < CPUSET_SIZE)
        cpuset_add(&folders->found, (int)number);
    return 0;
}

/* `kind` is "cpu" or "node". */
static int list_numbered(struct kernel *kernel, const char *kind, struct cpuset *ret) {
    char path[PATH_MAX];
    struct numbered folders = {kind};
    snprintf(path, sizeof(path), "%s/devices/system/%s", kernel->sysfs, kind);
    int r = kernel->ops->list_directory(kernel, path, note_numbered, &folders);
    if (r >= 0)
        *ret = folders.found;
    return r;
}

/* Sysfs gives a set of CPUs as a list, and as a mask; old kernels have only the mask. */
static int read_list_or_mask(struct kernel *kernel, const char *folder, const char *list,
                             const char *mask, struct cpuset *ret) {
    int r = kernel_read_cpus(kernel, ret, "%s/%s", folder, list);
    if (r != -ENOENT)
        return r;
    _cleanup_free_ char *text = NULL;
    r = kernel_read_text(kernel, &text, "%s/%s", folder, mask);
    return r < 0 ? r : cpuset_parse_mask(text, ret);
}

/* The first online CPU among the "thread" or "core" siblings of `cpu`; -1 if they are unknown. */
static int read_first_sibling(struct kernel *kernel, const struct host *host, int cpu,
                              const char *kind, int *ret) {
    char folder[PATH_MAX], list[32], mask[32];
    struct cpuset siblings = {0};
    snprintf(folder, sizeof(folder), SYSFS_CPUS "/cpu%d/topology", kernel->sysfs, cpu);
    snprintf(list, sizeof(list), "%s_siblings_list", kind);
    snprintf(mask, sizeof(mask), "%s_siblings", kind);
    int r = kernel_optional(read_list_or_mask(kernel, folder, list, mask, &siblings));
    if (r < 0)
        return r;
    cpuset_intersect(&siblings, &host->online);
    *ret = cpuset_has(&siblings, cpu) ? cpuset_next(&siblings, 0) : -1;
    return 0;
}

/* Leaves *value alone if the file is missing or holds -1, by which the kernel means unknown. */
static int read_cpu_number(struct kernel *kernel, int cpu, const char *file, int *value) {
    long long number;
    int r = kernel_read_number(kernel, &number, SYSFS_CPUS "/cpu%d/%s", kernel->sysfs, cpu, file);
    if (r >= 0 && number >= 0 && number <= INT_MAX)
        *value = (int)number;
    return kernel_optional(r);
}

static int read_l3_cache(struct kernel *kernel, int cpu, int *id) {
    for (int index = 3; index >= 2; index--) {
        char file[32];
        int level = 0;
        snprintf(file, sizeof(file), "cache/index%d/level", index);
        int r = read_cpu_number(kernel, cpu, file, &level);
        if (r < 0)
            return r;
        snprintf(file, sizeof(file), "cache/index%d/id", index);
        if (level == 3)
            return read_cpu_number(kernel, cpu, file, id);
    }
    return 0;
}

static int read_ids(struct kernel *kernel, int cpu, struct host_cpu *ids) {
    *ids = (struct host_cpu){.core = -1, .socket = -1, .numa_node = -1, .l3_cache = -1};
    int r = read_cpu_number(kernel, cpu, "topology/core_id", &ids->core);
    if (r >= 0)
        r = read_cpu_number(kernel, cpu, "topology/physical_package_id", &ids->socket);
    if (r >= 0)
        r = read_cpu_number(kernel, cpu, "topology/die_id", &ids->die);
    return r < 0 ? r : read_l3_cache(kernel, cpu, &ids->l3_cache);
}

/* Where the firmware gives sockets no ids, the kernel still lists the CPUs of each. */
static int number_sockets(struct kernel *kernel, struct host *host) {
    long long next = 0;
    CPUSET_FOREACH (cpu, &host->online)
        next = MAX(next, host->cpus[cpu].socket + 1LL);
    CPUSET_FOREACH (cpu, &host->online) {
        int first = -1;
        int r =
            host->cpus[cpu].socket < 0 ? read_first_sibling(kernel, host, cpu, "core", &first) : 0;
        if (r < 0)
            return r;
        if (first >= 0)
            host->cpus[cpu].socket = first == cpu ? (int)next++ : host->cpus[first].socket;
    }
    return 0;
}

static bool core_number_is_taken(const struct host *host, int cpu, long long number) {
    for (int earlier = 0; earlier < cpu; earlier++)
        if (cpuset_has(&host->online, earlier) && host->cpus[earlier].core == number &&
            host->cpus[earlier].socket == host->cpus[cpu].socket)
            return true;
    return false;
}

/* The first core of a socket to have an id keeps it. Each further one adds `n_ids` to it, so
 * that a second die with the ids 0 to 5 becomes 6 to 11. */
static int free_core_number(const struct host *host, int cpu, long long n_ids) {
    long long number = MAX(host->cpus[cpu].core, 0);
    while (core_number_is_taken(host, cpu, number))
        number += n_ids;
    return number <= INT_MAX ? (int)number : -1;
}

static int number_cores(struct kernel *kernel, struct host *host) {
    long long n_ids = 1;
    CPUSET_FOREACH (cpu, &host->online)
        n_ids = MAX(n_ids, host->cpus[cpu].core + 1LL);
    CPUSET_FOREACH (cpu, &host->online) {
        int first;
        int r = read_first_sibling(kernel, host, cpu, "thread", &first);
        if (r < 0)
            return r;
        if (first >= 0)
            host->cpus[cpu].core =
                first == cpu ? free_core_number(host, cpu, n_ids) : host->cpus[first].core;
    }
    return 0;
}

/* An offline node has no folder, so its CPUs are in no node. */
static int read_numa_nodes(struct kernel *kernel, struct host *host) {
    struct cpuset nodes = {0};
    int r = kernel_optional(list_numbered(kernel, "node", &nodes));
    if (r < 0)
        return r;
    CPUSET_FOREACH (node, &nodes) {
        char folder[PATH_MAX];
        struct cpuset cpus = {0};
        snprintf(folder, sizeof(folder), NODES "/node%d", kernel->sysfs, node);
        r = kernel_optional(read_list_or_mask(kernel, folder, "cpulist", "cpumap", &cpus));
        if (r < 0)
            return r;
        cpuset_intersect(&cpus, &host->online);
        CPUSET_FOREACH (cpu, &cpus)
            host->cpus[cpu].numa_node = node;
    }
    return 0;
}

/* Without the two summaries, each CPU's folder tells. One that cannot go offline has no file. */
static int read_cpu_folders(struct kernel *kernel, struct cpuset *online, struct cpuset *possible) {
    int r = list_numbered(kernel, "cpu", possible);
    if (r < 0)
        return r;
    CPUSET_FOREACH (cpu, possible) {
        int is_online = 1;
        r = read_cpu_number(kernel, cpu, "online", &is_online);
        if (r < 0)
            return r;
        if (is_online)
            cpuset_add(online, cpu);
    }
    return 0;
}

static int read_online(struct kernel *kernel, struct host *host) {
    struct cpuset possible = {0};
    int r = kernel_read_cpus(kernel, &host->online, SYSFS_CPUS "/online", kernel->sysfs);
    if (r == -ENOENT)
        r = read_cpu_folders(kernel, &host->online, &possible);
    if (r >= 0)
        r = kernel_optional(
            kernel_read_cpus(kernel, &possible, SYSFS_CPUS "/possible", kernel->sysfs));
    if (r < 0)
        return r;
    cpuset_unite(&possible, &host->online);
    CPUSET_FOREACH (cpu, &possible)
        host->n_possible = (unsigned)cpu + 1;
    return cpuset_count(&host->online) > 0 && host->n_possible > 0 ? 0 : -ENODATA;
}

int host_read_topology(struct kernel *kernel, struct host *host) {
    int r = read_online(kernel, host);
    if (r >= 0) /* "(null)" where the kernel was booted without any */
        r = kernel_optional(
            kernel_read_cpus(kernel, &host->nohz_full, SYSFS_CPUS "/nohz_full", kernel->sysfs));
    if (r < 0)
        return r;
    host->cpus = calloc(host->n_possible, sizeof(*host->cpus));
    if (!host->cpus)
        return -ENOMEM;
    CPUSET_FOREACH (cpu, &host->online) {
        r = read_ids(kernel, cpu, &host->cpus[cpu]);
        if (r < 0)
            return r;
    }
    r = number_sockets(kernel, host);
    if (r >= 0)
        r = number_cores(kernel, host);
    return r < 0 ? r : read_numa_nodes(kernel, host);
}
