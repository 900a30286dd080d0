/* Reading catalog files: inheritance, and mistakes. */
#include <errno.h>

#include "base/buffer.h"
#include "collector/perf/catalog/catalog.h"
#include "tests/support/unit.h"

#define HEADER                                                                                     \
    "title: T\ncpus: {cpu: [a]}\nexample_id: a\ngeneral_counters_smt: 2\n"                         \
    "general_counters_no_smt: 4\n"
#define CHILD HEADER "based_on: parent\n"
#define LOADS(event) CHILD "signals:\n  loads: {events: [" event "]}\n"

/* Loads `text` beside a parent on which every signal is event 0x1. */
static int parse_child(const char *text, struct catalog **ret, struct problem *problem) {
    _cleanup_(buffer_done) struct buffer parent = {0};

    buffer_puts(&parent, HEADER "signals:\n");
    for (int id = 0; id < SIGNAL_COUNT; id++)
        if (!signal_is_software(id))
            buffer_printf(&parent,
                          "  %s: {fidelity: direct, note: N, events: [{name: E, config: 1}]%s}\n",
                          signal_definitions[id].name,
                          signal_definitions[id].scope == SCOPE_CPU ? "" : ", pmu_counters: 1");
    const struct catalog_file cores[] = {{"child", text}, {"parent", parent.data}};
    return catalog_parse(cores, 2, &(struct catalog_file){"presets", "{}"}, ret, problem);
}

UNIT_TEST(a_file_amends_or_replaces_what_it_is_based_on) {
    static const char text[] =
        CHILD "signals:\n"
              "  loads: {events: [{name: L, config: 0x81d0, counters: 1-2, factor: 1/4}]}\n"
              "  stores: {fidelity: unsupported, note: None}\n"
              "  dram_read_bytes: {fidelity: direct, note: N, pmu: a, module: m,\n"
              "    pmu_counters: 1, events: [{name: A, terms: x, config: 1}],\n"
              "    otherwise: {fidelity: unsupported, note: Second}}\n";
    _cleanup_(catalog_freep) struct catalog *catalog = NULL;

    assert_int_equal(parse_child(text, &catalog, NULL), 0);
    const struct catalog_entry *entries = catalog_by_name(catalog, "child")->entries;
    assert_string_equal(entries[SIGNAL_LOADS].note, "N");
    assert_int_equal(entries[SIGNAL_LOADS].events[0].counters, 0x6);
    assert_near(entries[SIGNAL_LOADS].events[0].factor, 0.25, 0);
    assert_int_equal(entries[SIGNAL_STORES].n_events, 0);
    assert_int_equal(entries[SIGNAL_CYCLES].events[0].counters, UINT32_MAX);
    assert_string_equal(entries[SIGNAL_DRAM_READ_BYTES].otherwise->note, "Second");
    assert_int_equal(catalog_by_name(catalog, "parent")->entries[SIGNAL_LOADS].events[0].config, 1);
}

UNIT_TEST(a_mistake_in_a_file_is_named) {
    static const char *const cases[][2] = {
        {"", "child.yaml:1: the file is empty"},
        {"title: [\n", "child.yaml:2: "},
        {CHILD "successor: child\n", "'successor' goes round in a circle"},
        {CHILD "successor: nobody\n", "there is no core named 'nobody'"},
        {CHILD "linux_constraints: [{codes: 0xd2-0xd0, counters: 0}]\n", "not an event code"},
        {CHILD "linux_constraints: [{codes: 0xd0}]\n", "'counters'"},
        {"- a\n", "expected \"key: value\" lines"},
        {HEADER, "signal 'cycles' has no entry"},
        {CHILD "titel: x\n", "child.yaml:7: titel: unknown key; did you mean title?"},
        {CHILD "title: x\n", "child.yaml:7: title: repeated key"},
        {HEADER "based_on: child\n", "goes round in a circle"},
        {HEADER "based_on: nobody\n", "no core named 'nobody'"},
        {CHILD "signals: {page_faults: {}}\n", "'page_faults' is not a hardware signal"},
        {CHILD "signals: {loads: {fidelity: good}}\n", "fidelity is direct, approximate or"},
        {CHILD "signals: {loads: {fidelity: direct, note: N}}\n", "has events unless"},
        {CHILD "signals: {loads: {fidelity: unsupported}}\n", "'note' is missing"},
        {CHILD "signals: {dram_read_bytes: {pmu: a, module: m}}\n", "events with 'terms'"},
        {CHILD "presets: {PAPI_X: {}}\n", "'PAPI_X' is not in presets.yaml"},
        {LOADS("{name: L}"), "child.yaml:8: signals.loads.events: 'config' is missing"},
        {LOADS("{name: L, config: -1}"), "'-1' is not a number"},
        {LOADS("{name: L, config: 1, factor: -1}"), "the first event is added"},
        {LOADS("{name: L, config: 1, counters: x}"), "not a list of counters"},
        {LOADS("{name: L, config: 1, counters: 3}"), "'loads' needs a counter that the core lacks"},
        {LOADS("~"), "'name' is missing"},
        {CHILD "signals: {loads: {pmu: a}}\n", "signals.loads.pmu: unknown key"},
        {CHILD "linux_constraints: [{codes: 1, umask: 0x100, counters: 0}]\n", "not a unit mask"},
        {CHILD "signals: {loads: {only_with: one_socket}}\n", "needs 'otherwise'"},
        {CHILD "signals: {loads: {only_with: luck}}\n", "one_socket"},
        {CHILD "signals: {dram_bytes: {channels: [x]}}\n", "expected an event code"},
        {CHILD "signals: {dram_bytes: {sum_of: [loads]}}\n", "expected two signals"},
        {CHILD "signals: {dram_bytes: {sum_of: [loads, stores]},\n"
               "  stores: {fidelity: unsupported, note: N}}\n",
         "need one fidelity"},
        {LOADS("a, b, c, d, e"), "at most 4 events"},
    };

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct catalog *catalog = NULL;
        struct problem problem = {0};

        if (parse_child(cases[i][0], &catalog, &problem) != -EINVAL ||
            !strstr(problem.text, cases[i][1]))
            fail_msg("wanted \"%s\", got \"%s\"", cases[i][1], problem.text);
        assert_null(catalog);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_amends_or_replaces_what_it_is_based_on),
        cmocka_unit_test(a_mistake_in_a_file_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
