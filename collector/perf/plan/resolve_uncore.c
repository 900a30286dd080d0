#include "collector/perf/plan/resolve_uncore.h"

#include <limits.h>

#include "collector/perf/plan/encode.h"
#include "collector/perf/plan/entry_choice.h"

static int encode_event(const struct resolver *resolver, const struct catalog_entry *entry,
                        size_t index, struct resolved_instance *instance, struct problem *problem) {
    struct resolved_term *term = &instance->terms[index];
    const char *terms = entry->events[index].terms;
    char with_code[128];
    if (entry->n_channels > 0) {
        snprintf(with_code, sizeof(with_code), "event=%#x,%s", entry->channels[instance->channel],
                 terms);
        terms = with_code;
    }
    double scale;
    int r = encode_terms(resolver->kernel, instance->pmu, terms, &term->event, &scale, problem);
    if (r >= 0)
        term->factor *= scale;
    return r;
}

static int add_instances(const struct resolver *resolver, const struct catalog_entry *entry,
                         const struct host_pmu *pmu, struct resolution *res,
                         struct problem *problem) {
    int r = 0;
    for (size_t channel = 0; r >= 0 && channel < MAX(entry->n_channels, 1); channel++) {
        struct resolved_instance *instance = &res->instances[res->n_instances];
        instance->pmu = pmu;
        instance->channel = channel;
        memcpy(instance->terms, res->terms, sizeof(res->terms));
        for (size_t i = 0; r >= 0 && i < entry->n_events; i++)
            r = encode_event(resolver, entry, i, instance, problem);
        res->n_instances += r >= 0;
    }
    return r;
}

static bool counts_entry(const struct host_pmu *pmu, const struct catalog_entry *entry) {
    return pmu->kind == PMU_SHARED && host_pmu_matches(pmu, entry->pmu);
}

static int reserve_instances(const struct host *host, const struct catalog_entry *entry,
                             struct resolution *res) {
    size_t n = 0;
    for (size_t i = 0; i < host->n_pmus; i++)
        n += counts_entry(&host->pmus[i], entry) ? MAX(entry->n_channels, 1) : 0;
    res->instances = calloc(n + 1, sizeof(*res->instances));
    return res->instances ? 0 : -ENOMEM;
}

static bool is_loaded(const struct resolver *resolver, const char *module) {
    char path[PATH_MAX];
    uint64_t inode;
    snprintf(path, sizeof(path), "%s/module/%s", resolver->kernel->sysfs, module);
    return resolver->kernel->ops->inode(resolver->kernel, path, &inode) >= 0;
}

static int reject_missing(const struct resolver *resolver, const struct catalog_entry *entry,
                          struct resolution *res) {
    if (resolver->host->under_hypervisor)
        return resolution_reject(res, STATUS_NO_PMU,
                                 "there is no %s PMU; virtual machines are not given the counters "
                                 "of a socket, so count them on the host",
                                 entry->pmu);
    if (entry->module && is_loaded(resolver, entry->module))
        return resolution_reject(res, STATUS_NO_PMU,
                                 "there is no %s PMU, although the kernel module %s is loaded; "
                                 "this CPU lacks it, or it takes a newer kernel",
                                 entry->pmu, entry->module);
    if (entry->module)
        return resolution_reject(res, STATUS_NO_PMU,
                                 "there is no %s PMU; the kernel module %s provides it: run "
                                 "`modprobe %s` and reload (virtual machines and old kernels have "
                                 "none)",
                                 entry->pmu, entry->module, entry->module);
    return resolve_reject_unmatched(resolver, entry->pmu, res);
}

static int try_entry(const struct resolver *resolver, const struct catalog_entry *entry,
                     struct resolution *res) {
    const struct host *host = resolver->host;
    resolve_entry(resolver, entry, res);
    snprintf(res->pmu, sizeof(res->pmu), "%s", entry->pmu);
    res->pmu_counters = entry->pmu_counters;
    if (reserve_instances(host, entry, res) < 0)
        return -ENOMEM;

    /* A glob may also match PMUs that lack the event, which are skipped. Under a plain name every
     * instance must have it, or the sum would be too low. */
    bool is_glob = strpbrk(entry->pmu, "*?["), failed = false;
    struct problem problem = {0};
    for (const struct host_pmu *pmu = host->pmus; pmu < host->pmus + host->n_pmus; pmu++) {
        if (!counts_entry(pmu, entry))
            continue;
        int r = add_instances(resolver, entry, pmu, res, &problem);
        if (r < 0 && r != -EINVAL)
            return r;
        failed |= r < 0;
    }
    if (failed && (!is_glob || res->n_instances == 0)) {
        res->n_instances = res->n_terms = 0;
        return resolution_reject(res, STATUS_UNSUPPORTED, "%s", problem.text);
    }
    if (res->n_instances > 0) {
        memcpy(res->terms, res->instances[0].terms, sizeof(res->terms));
        return 0;
    }
    for (size_t i = 0; i < res->n_terms; i++)
        res->terms[i].factor *= entry->events[i].scale;
    return host->imagined ? 0 : reject_missing(resolver, entry, res);
}

int resolve_uncore(const struct resolver *resolver, const struct catalog_entry *entry,
                   struct resolution *resolution) {
    resolution->counted_on = ON_UNCORE;
    const struct resolution blank = *resolution;
    int r = try_entry(resolver, entry, resolution);

    /* If the host has no alternative either, the first entry's reason is reported. */
    while (r >= 0 && resolution->formula.status != STATUS_COUNTING &&
           (entry = entry_first_applying(resolver, entry->otherwise))) {
        _cleanup_(resolution_done) struct resolution other = blank;
        r = entry->pmu ? try_entry(resolver, entry, &other) : 0;
        if (other.n_instances == 0)
            continue;
        resolution_done(resolution);
        *resolution = other;
        other.instances = NULL;
    }
    return r;
}
