/* An event file and a mapfile: a refusal names the file, and an event that is taken has terms. */
#include "collector/perf/plan/event_terms.h"
#include "config/event_tables/event_fields.h"
#include "config/event_tables/event_file.h"
#include "config/event_tables/event_tables.h"
#include "config/event_tables/mapfile.h"
#include "tests/fuzz/fuzz.h"

static const struct table_cpu cpus[] = {
    {"GenuineIntel-6-8F-8", "sapphirerapids", "cpu"},
    {"GenuineIntel-6-97-2", "alderlake-e", "cpu_atom", true},
    {"AuthenticAMD-25-11-1", "amdzen4", "cpu"},
    {"0x00000000411fd401", "neoverse-v1", "armv8_pmuv3"},
};

static void check_event(const json_t *fields, const struct table_cpu *cpu) {
    struct event_text text;
    struct table_event event;
    if (!event_fields_read(fields, cpu, false, &text, &event))
        return;
    REQUIRE(event.name[0] && event_names_equal(event.name, event.name));
    /* It becomes a pattern for PMUs. */
    REQUIRE(!event.pmu[0] || consists_of(event.pmu, EVENT_WORD));
    /* Only a Filter is text that the file chooses. */
    struct event_terms terms;
    if (!event.obstacle[0] && !json_object_get(fields, "Filter"))
        REQUIRE(event_terms_parse(event.terms, &terms, NULL) == 0 && terms.n > 0);
}

static void check_row(UNUSED void *context, const struct mapfile_row *row) {
    REQUIRE(row->path[0]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    _cleanup_free_ char *text = fuzz_string(data, size);
    json_auto_t *events = NULL;
    struct problem problem = {0};
    if (event_file_parse("file", text, strlen(text), &events, &problem) < 0)
        REQUIRE(starts_with(problem.text, "file:"));
    for (const struct table_cpu *cpu = cpus; cpu < cpus + ARRAY_SIZE(cpus); cpu++) {
        for (size_t i = 0; i < json_array_size(events); i++)
            check_event(json_array_get(events, i), cpu);
        _cleanup_free_ char *copy = fuzz_string(data, size);
        if (mapfile_parse("file", copy, cpu, check_row, NULL, &problem) < 0)
            REQUIRE(starts_with(problem.text, "file:"));
    }
    return 0;
}
