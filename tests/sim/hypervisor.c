/* The hypervisor that this machine runs under, and the KVM that it runs itself. */
#include <errno.h>

#include "collector/perf/catalog/catalog.h"
#include "tests/sim/internal.h"

static void add_filter(struct sim *sim, struct filter filter) {
    if (sim->n_filters == MAX_FILTERS)
        sim_abort("too many filtered events");
    cpus_catch_up(sim);
    sim->filters[sim->n_filters++] = filter;
}

void sim_filter_event(struct sim *sim, uint64_t config) {
    add_filter(sim, (struct filter){sim->model, config});
}

/* What "the events of a signal" are is the catalog's to say. */
static void filter_entry(struct sim *sim, const struct catalog *catalog, const struct model *model,
                         enum signal_id signal) {
    const struct catalog_entry *entry = &catalog_by_name(catalog, model->name)->entries[signal];
    for (; entry; entry = entry->otherwise)
        for (size_t i = 0; i < entry->n_events && entry->events[i].factor > 0; i++)
            add_filter(sim, (struct filter){entry->pmu ? NULL : model, entry->events[i].config});
}

void sim_filter_signal(struct sim *sim, enum signal_id signal) {
    _cleanup_(catalog_freep) struct catalog *catalog = NULL;
    if (catalog_load(&catalog, NULL) < 0)
        sim_abort("cannot load the catalog");
    for (unsigned i = 0; i < sim->model->n_core_types; i++)
        filter_entry(sim, catalog, sim->model->core_types[i], signal);
}

void sim_filter_nothing(struct sim *sim) {
    cpus_catch_up(sim);
    sim->n_filters = 0;
}

/* reprogram_counter() in arch/x86/kvm/pmu.c never programs a filtered event, and tells nobody. */
bool hypervisor_filters(const struct sim *sim, const struct event *event) {
    const struct model *model = event->is_hardware ? event->group->cpu->model : NULL;
    for (unsigned i = 0; i < sim->n_filters && (model || event->group->pmu); i++)
        if (sim->filters[i].model == model && sim->filters[i].config == event->config)
            return true;
    return false;
}

void sim_load_kvm(struct sim *sim, bool mediated) {
    _cleanup_free_ char *path = sim_format("/sys/module/kvm_%s/parameters/enable_mediated_pmu",
                                           sim->model->vendor == AMD ? "amd" : "intel");
    sim_write_file(sim, path, mediated ? "Y\n" : "N\n");
    sim->kvm_is_mediated = mediated;
}

/* perf_create_mediated_pmu() in kernel/events/core.c, of the patches that add the mediated PMU. */
int sim_start_vm(struct sim *sim) {
    if (sim->kvm_is_mediated && sim->n_events_with_guests > 0)
        return -EBUSY;
    sim->has_mediated_vm |= sim->kvm_is_mediated;
    return 0;
}
