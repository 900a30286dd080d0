/* The catalog's own data. */
#include "collector/perf/catalog/catalog.h"
#include "tests/support/unit.h"

static int load(void **state) {
    struct problem problem;

    if (catalog_load((struct catalog **)state, &problem) < 0)
        fail_msg("%s", problem.text);
    return 0;
}

static int unload(void **state) {
    catalog_free(*state);
    return 0;
}

static bool is_zen(const struct catalog_core *core) {
    return strncmp(core->microarch, "amdzen", 6) == 0;
}

static unsigned unit_mask(const struct catalog_core *core, int signal) {
    return core->entries[signal].events[0].config >> 8 & 0xff;
}

UNIT_TEST(each_example_selects_its_own_core) {
    assert_true(catalog_size(*state) >= 39);
    for (size_t c = 0; c < catalog_size(*state); c++) {
        const struct catalog_core *core = catalog_at(*state, c);

        assert_ptr_equal(catalog_match(*state, core->example_id, core->pmu), core);
        assert_ptr_equal(catalog_by_name(*state, core->microarch), core);
        assert_int_equal(core->smt_halves_counters, strncmp(core->microarch, "haswell", 7) == 0);
    }
    assert_null(catalog_match(*state, "GenuineIntel-6-55-4", "cpu_atom"));
    assert_null(catalog_match(*state, "AuthenticAMD-21-1-2", "cpu"));
    assert_null(catalog_match(*state, "", "cpu"));
    assert_null(catalog_by_name(*state, "generic"));
}

/* In the worst case the watchdog has pushed cycles onto a general counter. */
UNIT_TEST(every_signal_fits_beside_cycles_instructions_and_the_watchdog) {
    for (size_t c = 0; c < catalog_size(*state); c++) {
        const struct catalog_core *core = catalog_at(*state, c);
        unsigned taken = 1 + (core->entries[SIGNAL_INSTRUCTIONS].events[0].fixed_counter < 0) +
                         (core->watchdog_fixed_counter < 0);

        for (const struct catalog_entry *e = core->entries; e < core->entries + SIGNAL_COUNT; e++) {
            uint32_t counters = 0;

            if (e->pmu || e->is_sum)
                continue;
            for (size_t i = 0; i < e->n_events; i++) {
                counters |= e->events[i].counters & ((1ULL << core->general_counters_smt) - 1);
                /* Linux takes event 0x00 for a fixed counter, or a field of PERF_METRICS. */
                assert_int_not_equal(e->events[i].config & 0xff, 0);
            }
            assert_true(taken + e->n_events <= core->general_counters_smt);
            assert_true((size_t)__builtin_popcount(counters) >= e->n_events);
        }
    }
}

/* The generic cache-misses and cache-references are L2 events there: 0x64 and 0x60. */
UNIT_TEST(nothing_named_l3_on_zen_counts_the_l2) {
    unsigned seen = 0;

    for (size_t c = 0; c < catalog_size(*state); c++) {
        const struct catalog_core *core = catalog_at(*state, c);

        for (int id = 0; id < SIGNAL_COUNT && is_zen(core); id++) {
            const struct catalog_entry *entry = &core->entries[id];

            if (!strstr(signal_definitions[id].name, "l3") || entry->n_events == 0)
                continue;
            seen++;
            if (entry->pmu) {
                assert_string_equal(entry->pmu, "amd_l3");
                continue;
            }
            assert_int_equal(entry->events[0].config & ~0xff00ULL, 0x43); /* fills, by source */
            assert_int_equal(unit_mask(core, id) & 0x01, 0);              /* not from the L2 */
        }
    }
    assert_true(seen >= 28);
}

UNIT_TEST(the_sources_of_an_l3_miss_on_zen_make_up_the_whole) {
    const unsigned extension_memory = 0x80;

    for (size_t c = 0; c < catalog_size(*state); c++) {
        const struct catalog_core *core = catalog_at(*state, c);

        if (!is_zen(core) || core->entries[SIGNAL_L3_MISSES].n_events == 0)
            continue;
        unsigned misses = unit_mask(core, SIGNAL_L3_MISSES);
        assert_int_equal(unit_mask(core, SIGNAL_L3_LOCAL_DRAM_LOADS) +
                             unit_mask(core, SIGNAL_L3_REMOTE_DRAM_LOADS) +
                             unit_mask(core, SIGNAL_L3_REMOTE_CACHE_LOADS),
                         misses & ~extension_memory);
        assert_int_equal(misses & ~unit_mask(core, SIGNAL_L3_ACCESSES), 0);
        assert_int_equal(unit_mask(core, SIGNAL_L2_MISSES) & ~unit_mask(core, SIGNAL_L1D_MISSES),
                         0);
        assert_int_equal(unit_mask(core, SIGNAL_DTLB_L2_HITS) ^ unit_mask(core, SIGNAL_DTLB_MISSES),
                         0xff);
    }
}

UNIT_TEST(the_presets_that_people_ask_for_get_an_answer_everywhere) {
    static const struct {
        const char *name;
        int signal;
    } wanted[] = {{"PAPI_MEM_SCY", SIGNAL_MEMORY_STALL_CYCLES},
                  {"PAPI_RES_STL", SIGNAL_DISPATCH_STALL_CYCLES},
                  {"PAPI_LD_INS", SIGNAL_LOADS}};

    for (size_t c = 0; c < catalog_size(*state); c++) {
        const struct catalog_core *core = catalog_at(*state, c);

        for (size_t i = 0; i < ARRAY_SIZE(wanted); i++) {
            const struct catalog_preset *preset = catalog_find_preset(*state, core, wanted[i].name);
            assert_int_equal(preset->signal, wanted[i].signal);
            assert_null(preset->entry);
            /* Without events, the note names a signal or a custom event to use instead. */
            const struct catalog_entry *e = &core->entries[preset->signal];
            assert_true(e->n_events > 0 || strchr(e->note, '_') || strstr(e->note, "event="));
        }
    }
}

UNIT_TEST(a_preset_has_events_only_where_the_core_gives_them) {
    const struct catalog_core *intel = catalog_by_name(*state, "emeraldrapids");
    const struct catalog_core *others[] = {catalog_by_name(*state, "amdzen4"), NULL};

    const struct catalog_preset *preset = catalog_find_preset(*state, intel, "PAPI_L3_TCM");
    assert_int_equal(preset->signal, -1);
    assert_int_equal(preset->entry->events[0].config, 0x412e);
    assert_int_equal(preset->entry->events[0].counters, UINT32_MAX);
    for (size_t i = 0; i < 2; i++) {
        preset = catalog_find_preset(*state, others[i], "PAPI_L3_TCM");
        assert_int_equal(preset->entry->fidelity, FIDELITY_UNSUPPORTED);
        assert_non_null(strstr(preset->entry->note, "l3_misses"));
    }
    assert_null(catalog_find_preset(*state, intel, "PAPI_L4_TCM"));
}

/* The unit tests' own catalog_open() reads every file; see tests/support/shared_catalog.c. */
int __real_catalog_open(struct catalog **ret, struct problem *problem);

/* "?" and "[0-4]" become one of the characters that they match. */
static void make_matching_id(const char *glob, char *id) {
    for (; *glob; glob++) {
        *id++ = (char)(*glob == '[' ? glob[1] : *glob == '?' || *glob == '*' ? '0' : *glob);
        glob = *glob == '[' ? strchr(glob, ']') : glob;
    }
    *id = '\0';
}

UNIT_TEST(every_glob_has_its_core_type_read_when_a_host_needs_it) {
    for (size_t c = 0; c < catalog_size(*state); c++) {
        const struct catalog_core *core = catalog_at(*state, c);

        for (size_t i = 0; i < core->n_selectors; i++) {
            _cleanup_(catalog_freep) struct catalog *lazy = NULL;
            char id[64];

            make_matching_id(core->selectors[i].glob, id);
            assert_int_equal(__real_catalog_open(&lazy, NULL), 0);
            assert_int_equal(catalog_read_cpu(lazy, id, NULL), 0);
            const struct catalog_core *found = catalog_match(lazy, id, core->selectors[i].pmu);
            if (!found)
                fail_msg("%s: is the glob for %s in double quotes?", core->microarch, id);
            else
                assert_string_equal(found->microarch, core->microarch);
        }
    }
}

UNIT_TEST(a_host_costs_only_its_own_files) {
    _cleanup_(catalog_freep) struct catalog *lazy = NULL;

    assert_int_equal(__real_catalog_open(&lazy, NULL), 0);
    assert_int_equal(catalog_read_cpu(lazy, "AuthenticAMD-25-1-1", NULL), 0);
    for (size_t c = 0; c < catalog_size(*state); c++) {
        const char *name = catalog_at(*state, c)->microarch;

        assert_int_equal(catalog_by_name(lazy, name) != NULL,
                         strcmp(name, "amdzen3") == 0 || strcmp(name, "amdzen2") == 0);
    }
    assert_int_equal(catalog_read_successors(lazy, catalog_by_name(lazy, "amdzen3"), NULL), 0);
    assert_non_null(catalog_by_name(lazy, "amdzen6"));
}

UNIT_TEST(a_product_names_one_core_type_however_it_is_typed) {
    for (size_t c = 0; c < catalog_size(*state); c++) {
        const struct catalog_core *core = catalog_at(*state, c);

        for (size_t i = 0; i < core->n_products; i++)
            assert_ptr_equal(catalog_by_product(*state, core->products[i]), core);
    }
    assert_string_equal(catalog_by_product(*state, "GRAVITON-3")->microarch, "neoverse-v1");
    assert_string_equal(catalog_by_product(*state, "icelake sp")->microarch, "icelakex");
    assert_null(catalog_by_product(*state, "Graviton"));
    assert_null(catalog_by_product(*state, ""));
}

UNIT_TEST(every_server_has_cache_misses_dtlb_misses_and_dispatch_stalls) {
    static const int wanted[] = {SIGNAL_L1D_MISSES,      SIGNAL_L2_MISSES,
                                 SIGNAL_L2_FILLS,        SIGNAL_DTLB_MISSES,
                                 SIGNAL_DISPATCH_CYCLES, SIGNAL_DISPATCH_STALL_CYCLES};
    unsigned servers = 0;

    for (size_t c = 0; c < catalog_size(*state); c++) {
        const struct catalog_core *core = catalog_at(*state, c);

        servers += core->is_server;
        for (size_t i = 0; core->is_server && i < ARRAY_SIZE(wanted); i++)
            if (core->entries[wanted[i]].n_events == 0)
                fail_msg("%s lacks %s", core->microarch, signal_definitions[wanted[i]].name);
    }
    assert_true(servers >= 25);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_example_selects_its_own_core),
        cmocka_unit_test(every_signal_fits_beside_cycles_instructions_and_the_watchdog),
        cmocka_unit_test(nothing_named_l3_on_zen_counts_the_l2),
        cmocka_unit_test(the_sources_of_an_l3_miss_on_zen_make_up_the_whole),
        cmocka_unit_test(the_presets_that_people_ask_for_get_an_answer_everywhere),
        cmocka_unit_test(a_preset_has_events_only_where_the_core_gives_them),
        cmocka_unit_test(every_glob_has_its_core_type_read_when_a_host_needs_it),
        cmocka_unit_test(a_host_costs_only_its_own_files),
        cmocka_unit_test(a_product_names_one_core_type_however_it_is_typed),
        cmocka_unit_test(every_server_has_cache_misses_dtlb_misses_and_dispatch_stalls),
    };

    return cmocka_run_group_tests(tests, load, unload);
}
