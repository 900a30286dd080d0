/* How far the kernel and the hypervisor can be believed about a kind of core. */
#include <errno.h>
#include <fnmatch.h>

#include "collector/perf/plan/resolve.h"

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
    r->has_generic_driver = error >= 0 && strncmp(name, "generic_arch", 12) == 0;
    return error == -ENOENT ? 0 : error;
}

int resolver_read_trust(struct resolver *resolver) {
    if (!resolver->known || !resolver->type->pmu || resolver->host->imagined)
        return 0;
    int r = host_core_is_intel(resolver->type) ? detect_generic_driver(resolver) : 0;
    return r >= 0 && resolver->host->under_hypervisor ? detect_named_model(resolver) : r;
}

static bool has_event(const struct catalog_entry *entry, const struct catalog_event *event) {
    for (const struct catalog_event *e = entry->events; e < entry->events + entry->n_events; e++)
        if (e->config == event->config && e->config1 == event->config1 &&
            e->factor == event->factor)
            return true;
    return false;
}

static bool has_same_events(const struct catalog_entry *a, const struct catalog_entry *b) {
    bool is_same = b && a->n_events == b->n_events;
    for (size_t i = 0; is_same && i < a->n_events; i++)
        is_same = has_event(b, &a->events[i]);
    return is_same;
}

static const struct catalog_entry *find_entry(const struct catalog *catalog,
                                              const struct catalog_core *core, int id,
                                              const char *preset) {
    const struct catalog_entry *entry = NULL;
    if (preset && catalog_preset(catalog, core, preset, &id, &entry) < 0)
        return NULL;
    return id >= 0 ? &core->entries[id] : entry;
}

/* KVM hands a guest's event codes to the hardware as they are, and a named model runs on any later
 * CPU of its vendor. So only events that all of those share are sure to mean what they should. */
void resolve_check_successors(const struct resolver *r, int id, const char *preset,
                              struct resolution *res) {
    if (!r->is_named_model || res->place != PLACE_CORE || res->formula.status != STATUS_COUNTING)
        return;
    const struct catalog_entry *own = find_entry(r->catalog, r->known, id, preset);
    const struct catalog_core *later = r->known->successor;
    while (later && has_same_events(own, find_entry(r->catalog, later, id, preset)))
        later = later->successor;
    if (later)
        resolution_reject(res, STATUS_UNSUPPORTED,
                          "this virtual machine has a named CPU model, so its hardware may be a "
                          "later CPU, where other events count this; give it the host's own model "
                          "(QEMU: -cpu host, libvirt: host-passthrough)");
}
