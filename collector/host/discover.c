/* Finding out what this machine is, from sysfs and procfs. */
#include "collector/host/host.h"

#define MIDR_PART_MASK 0xff0ffff0 /* all but the variant and the revision */

/* Turning SMT off in the kernel does not give a thread its sibling's counters: only the firmware
 * can, and then the kernel reports SMT as not supported. */
static int read_counter_sharers(struct kernel *kernel, struct host *host) {
    _cleanup_free_ char *control = NULL;
    long long active = 0, watchdog = 0;
    int r = kernel_optional(
        kernel_read_text(kernel, &control, SYSFS_CPUS "/smt/control", kernel->sysfs));
    if (r >= 0)
        r = kernel_optional(
            kernel_read_number(kernel, &active, SYSFS_CPUS "/smt/active", kernel->sysfs));
    if (r >= 0)
        r = kernel_optional(
            kernel_read_number(kernel, &watchdog, "%s/sys/kernel/nmi_watchdog", kernel->procfs));
    host->smt_in_use = active || (control && strcmp(control, "on") == 0);
    host->smt = host->smt_in_use || (control && strstr(control, "off"));
    host->nmi_watchdog = watchdog;
    return r;
}

static long number_field(const char *cpuinfo, const char *key) {
    const char *value = host_find_field(cpuinfo, key);
    return value ? strtol(value, NULL, 10) : 0;
}

/* On x86 every CPU has the same identity, even where the cores differ. */
static int read_x86_identity(struct kernel *kernel, struct host *host) {
    _cleanup_free_ char *cpuinfo = NULL;
    int r = kernel_read_text(kernel, &cpuinfo, "%s/cpuinfo", kernel->procfs);
    if (r < 0)
        return kernel_optional(r);
    const char *vendor = host_find_field(cpuinfo, "vendor_id");
    for (size_t i = 0; vendor && i < host->n_core_types; i++)
        snprintf(host->core_types[i].id, sizeof(host->core_types[i].id), "%.*s-%ld-%lX-%lX",
                 (int)strcspn(vendor, " \n"), vendor, number_field(cpuinfo, "cpu family"),
                 number_field(cpuinfo, "model"), number_field(cpuinfo, "stepping"));
    host->under_hypervisor = strstr(cpuinfo, " hypervisor");
    return 0;
}

static int read_arm_identity(struct kernel *kernel, struct host_core_type *type) {
    long long first = 0;
    CPUSET_FOREACH (cpu, &type->cpus) {
        long long midr;
        int r = kernel_read_number(kernel, &midr, SYSFS_CPUS "/cpu%d/regs/identification/midr_el1",
                                   kernel->sysfs, cpu);
        if (r < 0)
            return kernel_optional(r);
        type->is_mixed = first && ((first ^ midr) & MIDR_PART_MASK);
        if (type->is_mixed)
            return 0;
        first = first ?: midr;
    }
    if (first)
        snprintf(type->id, sizeof(type->id), "0x%016llx", first);
    return 0;
}

static int read_identities(struct kernel *kernel, struct host *host) {
    int r = read_x86_identity(kernel, host);
    for (size_t i = 0; r >= 0 && i < host->n_core_types; i++)
        if (!host->core_types[i].id[0])
            r = read_arm_identity(kernel, &host->core_types[i]);
    return r;
}

static void add_core_type(struct host *host, const struct host_pmu *pmu, struct cpuset *unclaimed) {
    if (pmu->kind != PMU_CORE || host->n_core_types == HOST_MAX_CORE_TYPES)
        return;
    struct host_core_type *type = &host->core_types[host->n_core_types++];
    type->pmu = pmu;
    type->cpus = pmu->cpus;
    cpuset_intersect(&type->cpus, unclaimed);
    cpuset_subtract(unclaimed, &type->cpus);
}

/* A PMU has a core type even while all its CPUs are offline. Performance cores come first. */
static void find_core_types(struct host *host) {
    struct cpuset unclaimed = host->online;
    for (int first = 1; first >= 0; first--)
        for (size_t i = 0; i < host->n_pmus; i++)
            if ((strcmp(host->pmus[i].name, "cpu_core") == 0) == first)
                add_core_type(host, &host->pmus[i], &unclaimed);
    if (cpuset_count(&unclaimed) == 0)
        return;

    /* With no room left, the last core type gives up its PMU to take in the rest. */
    host->n_core_types = MIN(host->n_core_types + 1, HOST_MAX_CORE_TYPES);
    struct host_core_type *rest = &host->core_types[host->n_core_types - 1];
    rest->pmu = NULL;
    cpuset_unite(&rest->cpus, &unclaimed);
}

int host_discover(struct kernel *kernel, struct host **ret, struct problem *problem) {
    _cleanup_(host_freep) struct host *host = calloc(1, sizeof(*host));
    int r = host ? host_read_topology(kernel, host) : -ENOMEM;
    if (r < 0)
        return problem_set(problem, r, "cannot read the CPUs in " SYSFS_CPUS ": %s%s",
                           kernel->sysfs, strerror(-r),
                           r == -ENOENT ? "; mount sysfs, or point --path.sysfs at it" : "");
    r = host_pmus_discover(kernel, &host->online, &host->pmus, &host->n_pmus);
    if (r < 0)
        return problem_set(problem, r, "cannot list the PMUs in %s/bus/event_source: %s",
                           kernel->sysfs, strerror(-r));
    find_core_types(host);
    r = read_identities(kernel, host);
    if (r >= 0)
        r = read_counter_sharers(kernel, host);
    if (r < 0)
        return problem_set(problem, r, "cannot identify the CPU from %s and %s: %s", kernel->procfs,
                           kernel->sysfs, strerror(-r));
    *ret = TAKE_PTR(host);
    return 0;
}
