/* Prints the catalog as the product loads it, in JSON, for the tests and the generated page.
 * With --match, prints the core for each line "ID PMU" of standard input instead. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "collector/perf/catalog/internal.h"

static void put_string(struct buffer *b, const char *key, const char *value) {
    buffer_printf(b, "\"%s\": ", key);
    if (value)
        text_append_json(b, value);
    else
        buffer_puts(b, "null");
    buffer_puts(b, ", ");
}

static void put_event(struct buffer *b, const struct catalog_event *event) {
    buffer_puts(b, "{");
    put_string(b, "name", event->name);
    put_string(b, "terms", event->terms);
    buffer_printf(b, "\"scale\": %.17g, ", event->scale);
    buffer_printf(b,
                  "\"factor\": %.17g, \"config\": %" PRIu64 ", \"config1\": %" PRIu64
                  ", \"counters_smt\": %u, \"counters_no_smt\": %u, \"fixed_counter\": %d}",
                  event->factor, event->config, event->config1, event->counters_smt,
                  event->counters_no_smt, event->fixed_counter);
}

static void put_entry(struct buffer *b, bool first, const char *name,
                      const struct catalog_entry *entry) {
    buffer_printf(b, "%s\"%s\": {", first ? "" : ", ", name);
    put_string(b, "fidelity", fidelity_name(entry->fidelity));
    put_string(b, "note", entry->note);
    put_string(b, "pmu", entry->pmu);
    buffer_puts(b, "\"events\": [");
    for (size_t i = 0; i < entry->n_events; i++) {
        buffer_puts(b, i ? ", " : "");
        put_event(b, &entry->events[i]);
    }
    buffer_puts(b, "]}");
}

static void put_core(struct buffer *b, const struct catalog_record *record) {
    const struct catalog_core *core = &record->core;

    buffer_printf(b, "\"%s\": {", core->microarch);
    put_string(b, "title", core->title);
    put_string(b, "example_id", core->example_id);
    put_string(b, "libpfm_pmu", core->libpfm_pmu);
    buffer_printf(b, "\"general_counters_smt\": %u, \"general_counters_no_smt\": %u, ",
                  core->general_counters_smt, core->general_counters_no_smt);
    buffer_puts(b, "\"signals\": {");
    for (int id = 0; id < SIGNAL_COUNT; id++)
        if (catalog_covers(id))
            put_entry(b, id == 0, signal_definitions[id].name, &core->entries[id]);
    buffer_puts(b, "}, \"presets\": {");
    for (size_t i = 0; i < record->n_presets; i++)
        put_entry(b, i == 0, record->presets[i].name, record->presets[i].entry);
    buffer_puts(b, "}}");
}

static void put_catalog(struct buffer *b, const struct catalog *catalog) {
    buffer_puts(b, "{\"signals\": {");
    for (int id = 0; id < SIGNAL_COUNT; id++) {
        buffer_printf(b, "%s\"%s\": {", id ? ", " : "", signal_definitions[id].name);
        put_string(b, "help", signal_definitions[id].help);
        buffer_printf(b, "\"default\": %d}", signal_definitions[id].in_default);
    }
    buffer_puts(b, "}, \"presets\": {");
    for (size_t i = 0; i < catalog->n_presets; i++) {
        int id = catalog->presets[i].signal;

        buffer_printf(b, "%s\"%s\": \"%s\"", i ? ", " : "", catalog->presets[i].name,
                      id < 0 ? "" : signal_definitions[id].name);
    }
    buffer_puts(b, "}, \"cores\": {");
    for (size_t i = 0; i < catalog->n_records; i++) {
        buffer_puts(b, i ? ",\n" : "");
        put_core(b, &catalog->records[i]);
    }
    buffer_puts(b, "}}\n");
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
        put_catalog(&b, catalog);
    return b.failed || fwrite(b.data, 1, b.size, stdout) != b.size;
}
