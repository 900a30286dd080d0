#include "collector/host/host.h"

/* The terms of each vendor's core PMUs, so that custom signals can be planned too. */
/* clang-format off */
#define INTEL_FORMATS \
    "event", "config:0-7", "edge", "config:18", "any", "config:21", "inv", "config:23", \
    "cmask", "config:24-31", "offcore_rsp", "config1:0-63", "ldlat", "config1:0-15", \
    "frontend", "config1:0-23"
static const char *const intel_formats[] = {INTEL_FORMATS, "umask", "config:8-15", NULL};
static const char *const later_intel_formats[] = {
    INTEL_FORMATS, "umask", "config:8-15,40-47", "eq", "config:36", NULL,
};
static const char *const amd_formats[] = {
    "event", "config:0-7,32-35", "umask", "config:8-15", "edge", "config:18", "inv", "config:23",
    "cmask", "config:24-31", NULL,
};
static const char *const arm_formats[] = {"event", "config:0-15", "long", "config1:0", NULL};
static const char *const no_formats[] = {NULL};
/* clang-format on */

/* Unit masks have 16 bits from Lunar Lake, model 0xbd, on. Three older CPUs have higher numbers. */
static bool has_wide_unit_mask(const char *id) {
    const char *model = starts_with(id, "GenuineIntel-6-");
    unsigned long number = model ? strtoul(model, NULL, 16) : 0;
    return !model || (number >= 0xbd && number != 0xbe && number != 0xbf && number != 0xcf);
}

static void add_core_type(struct host *host, const char *id, const char *pmu_name) {
    int cpu = (int)host->n_core_types;
    struct host_core_type *type = &host->core_types[host->n_core_types++];
    struct host_pmu *pmu = &host->pmus[host->n_pmus++];
    snprintf(type->id, sizeof(type->id), "%s", id);
    snprintf(pmu->name, sizeof(pmu->name), "%s", pmu_name);
    cpuset_add(&host->online, cpu);
    cpuset_add(&type->cpus, cpu);
    type->pmu = pmu;
    pmu->cpus = type->cpus;
    pmu->kind = PMU_CORE;
    pmu->type = cpu == 0 ? PERF_TYPE_RAW : PERF_TYPE_MAX + (uint32_t)cpu;
    pmu->formats = host_core_is_arm(type)      ? arm_formats
                   : !host_core_is_intel(type) ? amd_formats
                   : has_wide_unit_mask(id)    ? later_intel_formats
                                               : intel_formats;
}

int host_imagine(const char *id, const char *const *pmus, size_t n_pmus, struct host **ret) {
    if (n_pmus == 0 || n_pmus > HOST_MAX_CORE_TYPES)
        return -EINVAL;
    _cleanup_(host_freep) struct host *host = calloc(1, sizeof(*host));
    if (!host || !(host->cpus = calloc(n_pmus, sizeof(*host->cpus))) ||
        !(host->pmus = calloc(n_pmus + 1, sizeof(*host->pmus))))
        return -ENOMEM;
    host->n_possible = (unsigned)n_pmus;
    host->imagined = host->smt = host->smt_in_use = host->nmi_watchdog = true;
    for (size_t i = 0; i < n_pmus; i++)
        add_core_type(host, id, pmus[i]);
    host->pmus[host->n_pmus++] =
        (struct host_pmu){"software", PERF_TYPE_SOFTWARE, PMU_PER_CPU, host->online, no_formats};
    *ret = TAKE_PTR(host);
    return 0;
}
