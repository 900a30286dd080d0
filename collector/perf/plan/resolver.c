#include "collector/perf/plan/resolver.h"

#include <fnmatch.h>

#define ARM_L1D_CACHE_REFILL 0x03
#define ARM_L1D_CACHE 0x04
#define ARM_LISTED_RANGES 0x403fULL /* a PMU can advertise only events made of these bits */

/* The brand strings of QEMU's named CPU models. No real CPU has one of them. */
static const char *const named_models[] = {"Intel Core Processor (*", "Intel Xeon Processor (*",
                                           "AMD EPYC-*", "*(* Class *)*"};

static int detect_named_model(struct resolver *r) {
    _cleanup_free_ char *cpuinfo = NULL;
    int error = kernel_read_text(r->kernel, &cpuinfo, "%s/cpuinfo", r->kernel->procfs);
    char *brand = error < 0 ? NULL : (char *)host_find_field(cpuinfo, "model name");
    if (!brand)
        return error;
    *strchrnul(brand, '\n') = '\0';
    for (size_t i = 0; i < ARRAY_SIZE(named_models); i++)
        r->is_named_model |= fnmatch(named_models[i], brand, 0) == 0;
    return 0;
}

static int detect_generic_driver(struct resolver *r) {
    _cleanup_free_ char *name = NULL;
    int error = host_pmu_read(r->kernel, r->type->pmu, "caps", "pmu_name", &name);
    r->has_generic_driver = error >= 0 && starts_with(name, "generic_arch");
    return error == -ENOENT ? 0 : error;
}

static const struct catalog_core *identify(const struct catalog *catalog,
                                           const struct host_core_type *type) {
    /* Arm's PMUs go by many names in sysfs. */
    const char *pmu = host_core_is_arm(type) ? "armv8_pmuv3" : type->pmu ? type->pmu->name : "cpu";
    return type->id[0] ? catalog_match(catalog, type->id, pmu) : NULL;
}

/* Core types that the catalog cannot tell apart are told apart by their PMUs. */
static void name_microarch(struct resolver *r, size_t index) {
    const char *name = r->known ? r->known->microarch : "generic";
    bool alone = true;
    for (size_t i = 0; i < r->host->n_core_types; i++) {
        const struct host_core_type *other = &r->host->core_types[i];
        alone &= i == index || !other->pmu || identify(r->catalog, other) != r->known;
    }
    const char *suffix = r->type->pmu ? r->type->pmu->name : "no_pmu";
    size_t size = sizeof(r->microarch);
    if (alone)
        snprintf(r->microarch, size, "%s", name);
    else if (snprintf(r->microarch, size, "%s-%s", name, suffix) >= (int)size)
        snprintf(r->microarch, size, "%.24s-%zu", name, index);
}

static int add_advertised(void *context, const char *name, const char *terms) {
    (void)name;
    uint64_t *advertised = context;
    uint64_t code = strncmp(terms, "event=", 6) == 0 ? strtoull(terms + 6, NULL, 0) : UINT64_MAX;
    if (!(code & ~ARM_LISTED_RANGES))
        advertised[code > 63] |= 1ULL << code % 64;
    return 0;
}

int resolver_init(struct resolver *resolver, struct kernel *kernel, const struct host *host,
                  const struct catalog *catalog, size_t core_type) {
    const struct host_core_type *type = &host->core_types[core_type];
    *resolver = (struct resolver){kernel, host, catalog, type, identify(catalog, type)};
    name_microarch(resolver, core_type);
    if (type->pmu && host_core_is_arm(type))
        return host_pmu_list_events(kernel, type->pmu, add_advertised, resolver->advertised);
    if (!resolver->known || !type->pmu || host->imagined)
        return 0;
    int r = host_core_is_intel(type) ? detect_generic_driver(resolver) : 0;
    return r >= 0 && host->under_hypervisor ? detect_named_model(resolver) : r;
}

/* A PMU has no way to advertise most event numbers. Those are taken to work where it advertises
 * cache events, as real cores do and emulators do not. */
bool resolver_arm_has_event(const struct resolver *resolver, uint64_t code) {
    const uint64_t cache_events = 1U << ARM_L1D_CACHE | 1U << ARM_L1D_CACHE_REFILL;
    if (code & ~ARM_LISTED_RANGES)
        return (resolver->advertised[0] & cache_events) == cache_events;
    return resolver->advertised[code > 63] >> code % 64 & 1;
}
