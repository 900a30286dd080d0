/* Prints the catalog as the product loads it, in JSON, for the tests and the generated page.
 * With --match, prints the core for each line "ID PMU" of standard input instead. */
#include <stdio.h>

#include "cmd/survey/json_output.h"
#include "collector/perf/catalog/catalog.h"

/* Which of the first `n` general counters can take `event`. */
static json_int_t usable(const struct catalog_event *event, unsigned n) {
    return event->terms ? 0 : event->counters & ((1LL << n) - 1);
}

static json_t *dump_event(const struct catalog_core *core, const struct catalog_event *event) {
    return json_pack("{s:s, s:I, s:s?, s:o, s:o, s:I, s:I, s:I, s:I, s:i}", "name", event->name,
                     "linux_counters", (json_int_t)catalog_linux_counters(core, event->config),
                     "terms", event->terms, "scale", json_output_number(event->scale), "factor",
                     json_output_number(event->factor), "config", (json_int_t)event->config,
                     "config1", (json_int_t)event->config1, "counters_smt",
                     usable(event, core->general_counters_smt), "counters_no_smt",
                     usable(event, core->general_counters_no_smt), "fixed_counter",
                     event->fixed_counter);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the file nests `otherwise` */
static json_t *dump_entry(const struct catalog_core *core, const struct catalog_entry *entry) {
    if (!entry)
        return json_null();
    json_t *events = json_array(), *channels = json_array();
    for (size_t i = 0; i < entry->n_events; i++)
        events = json_output_push(events, dump_event(core, &entry->events[i]));
    for (size_t i = 0; i < entry->n_channels; i++)
        channels = json_output_push(channels, json_integer(entry->channels[i]));
    return json_pack("{s:s, s:s?, s:s?, s:o, s:o, s:b, s:b, s:o}", "fidelity",
                     fidelity_name(entry->fidelity), "note", entry->note, "pmu", entry->pmu,
                     "events", events, "channels", channels, "is_sum", entry->is_sum,
                     "needs_sockets", entry->only_with == WITH_SEVERAL_SOCKETS, "otherwise",
                     dump_entry(core, entry->otherwise));
}

static json_t *dump_products(const struct catalog_core *core) {
    json_t *products = json_array();
    for (size_t i = 0; i < core->n_products; i++)
        products = json_output_push(products, json_string(core->products[i]));
    return products;
}

static json_t *dump_architecture(const struct catalog *catalog, enum architecture architecture) {
    static const struct catalog_core no_core;
    json_t *signals = json_object();
    for (int id = 0; id < SIGNAL_COUNT; id++) {
        const struct catalog_entry *entry = catalog_architectural(catalog, architecture, id);
        if (entry)
            json_object_set_new(signals, signal_definitions[id].name, dump_entry(&no_core, entry));
    }
    return signals;
}

static json_t *dump_core(const struct catalog_core *core) {
    json_t *signals = json_object(), *presets = json_object();
    for (int id = 0; id < SIGNAL_COUNT; id++)
        if (!signal_is_software(id))
            json_object_set_new(signals, signal_definitions[id].name,
                                dump_entry(core, &core->entries[id]));
    for (size_t i = 0; i < core->presets.n; i++)
        json_object_set_new(presets, core->presets.at[i].name,
                            dump_entry(core, core->presets.at[i].entry));
    return json_pack("{s:s, s:o, s:b, s:s, s:s?, s:i, s:i, s:o, s:o}", "title", core->title,
                     "products", dump_products(core), "server", core->is_server, "example_id",
                     core->example_id, "libpfm_pmu", core->libpfm_pmu, "general_counters_smt",
                     core->general_counters_smt, "general_counters_no_smt",
                     core->general_counters_no_smt, "signals", signals, "presets", presets);
}

static json_t *dump_catalog(const struct catalog *catalog) {
    json_t *signals = json_object(), *presets = json_object(), *cores = json_object();
    for (const struct signal_definition *s = signal_definitions;
         s < signal_definitions + SIGNAL_COUNT; s++)
        json_object_set_new(signals, s->name,
                            json_pack("{s:s, s:i}", "help", s->help, "default", s->in_default));
    const struct catalog_presets *all = catalog_all_presets(catalog);
    for (const struct catalog_preset *p = all->at; p < all->at + all->n; p++)
        json_object_set_new(presets, p->name,
                            json_string(p->signal < 0 ? "" : signal_definitions[p->signal].name));
    for (size_t i = 0; i < catalog_size(catalog); i++)
        json_object_set_new(cores, catalog_at(catalog, i)->microarch,
                            dump_core(catalog_at(catalog, i)));
    return json_pack("{s:o, s:o, s:o, s:{s:o, s:o}}", "signals", signals, "presets", presets,
                     "cores", cores, "architectural", "arm",
                     dump_architecture(catalog, ARCHITECTURE_ARM), "intel",
                     dump_architecture(catalog, ARCHITECTURE_INTEL));
}

static void put_matches(struct buffer *b, const struct catalog *catalog) {
    char id[64], pmu[64];

    while (scanf("%63s %63s", id, pmu) == 2) {
        const struct catalog_core *core = catalog_match(catalog, id, pmu);

        buffer_printf(b, "%s\n", core ? core->microarch : "generic");
    }
}

int main(int argc, char **argv) {
    _cleanup_(catalog_freep) struct catalog *catalog = NULL;
    _cleanup_(buffer_done) struct buffer b = {0};
    struct problem problem;

    if (catalog_load(&catalog, &problem) < 0) {
        fprintf(stderr, "%s\n", problem.text);
        return EXIT_FAILURE;
    }
    if (argc > 1 && strcmp(argv[1], "--match") == 0)
        put_matches(&b, catalog);
    else
        json_output_append(&b, dump_catalog(catalog), 0);
    return b.failed || fwrite(b.data, 1, b.size, stdout) != b.size;
}
