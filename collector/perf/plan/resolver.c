#include "collector/perf/plan/resolver.h"

#include <fnmatch.h>

#define ARM_L1D_CACHE_REFILL 0x03
#define ARM_L1D_CACHE 0x04
#define ARM_LISTED_RANGES 0x403fULL /* a PMU can advertise only events made of these bits */
#define INTEL_UMASK_HIGH_BITS (0xffULL << 40)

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

/* Whether a file of the core's PMU has `wanted` in it. One that is absent has not. */
static int detect_text(const struct resolver *r, const char *folder, const char *file,
                       const char *wanted, bool *ret) {
    _cleanup_free_ char *text = NULL;
    int error = host_pmu_read(r->kernel, r->type->pmu, folder, file, &text);
    *ret = error >= 0 && strstr(text, wanted);
    return error == -ENOENT ? 0 : MIN(error, 0);
}

/* Linux lists an architectural event only if CPUID has it: intel_arch_events_quirk(). */
static int detect_intel_features(struct resolver *r) {
    bool references = false, misses = false;
    int error = detect_text(r, "format", "umask", ",40-47", &r->has_wide_umask);
    if (error >= 0 && !r->known)
        error = detect_text(r, "events", "cache-references", "event=0x2e,umask=0x4f", &references)
                    ?: detect_text(r, "events", "cache-misses", "event=0x2e,umask=0x41", &misses);
    r->has_llc_events = references && misses;
    if (error >= 0 && r->known)
        error = detect_text(r, "caps", "pmu_name", "generic_arch", &r->has_generic_driver);
    return error;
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
    if (!type->pmu || host->imagined)
        return 0;
    int r = host_core_is_intel(type) ? detect_intel_features(resolver) : 0;
    return r >= 0 && resolver->known && host->under_hypervisor ? detect_named_model(resolver) : r;
}

/* Real Arm cores advertise cache events. Emulators do not, and count zero for some others. */
static bool advertises_cache_events(const struct resolver *resolver) {
    const uint64_t cache_events = 1U << ARM_L1D_CACHE | 1U << ARM_L1D_CACHE_REFILL;
    return (resolver->advertised[0] & cache_events) == cache_events;
}

/* A PMU has no way to advertise most event numbers. Those are taken to work on a real core. */
static bool arm_has_event(const struct resolver *resolver, uint64_t code) {
    if (code & ~ARM_LISTED_RANGES)
        return advertises_cache_events(resolver);
    return resolver->advertised[code > 63] >> code % 64 & 1;
}

bool resolver_lacks_event(const struct resolver *resolver, uint64_t config) {
    if (resolver->host->imagined || !resolver->type->pmu)
        return false;
    if (host_core_is_arm(resolver->type))
        return !arm_has_event(resolver, config);
    return host_core_is_intel(resolver->type) && (config & INTEL_UMASK_HIGH_BITS) &&
           !resolver->has_wide_umask;
}

bool resolver_has_architectural_events(const struct resolver *resolver) {
    if (host_core_is_arm(resolver->type))
        return resolver->host->imagined || advertises_cache_events(resolver);
    return resolver->host->imagined ? host_core_is_intel(resolver->type) : resolver->has_llc_events;
}
