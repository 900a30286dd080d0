/* Every core type, from sysfs to the metric table. The simulator's encodings have the same authors
 * as the catalog's; tests/e2e/test_catalog_*.py check those against the vendors'. */
#include "tests/support/unit.h"

#include <string.h>

#include "collector/perf/catalog/catalog.h"
#include "tests/sim/models.h"
#include "tests/support/golden.h"
#include "tests/support/rig.h"

#define FULL "signals: [full]\n"

/* The first core's threads are both busy; with SMT, the last core's second thread is idle. */
static void spawn_mixture(struct sim *sim) {
    sim_spawn(sim, &(struct sim_work){"/shared", 0, {1.7, 0.8, 0.2, 0.45, 900}});
    int n = sim_cpu_count(sim);
    for (int cpu = 0; cpu < MIN(n, 3); cpu++)
        sim_spawn(sim, &(struct sim_work){cpu % 2 ? "/odd" : "/even", cpu, {0.6 + cpu, 7.0 - cpu}});
}

static bool is_on_one_socket(const struct catalog_entry *entry) {
    return entry->fidelity != FIDELITY_UNSUPPORTED && entry->only_with != WITH_SEVERAL_SOCKETS;
}

/* What the catalog has is counted on every CPU, and nothing else is. */
static void assert_catalog_is_counted(const struct rig *rig, const struct catalog *catalog) {
    for (int cpu = 0; cpu < sim_cpu_count(rig->sim); cpu++) {
        const struct sim_place *place = sim_place(rig->sim, cpu);
        const struct catalog_core *core = catalog_by_name(catalog, place->microarch);
        int row = level_find_row(rig->metrics, LEVEL_CPU, "cpu", LABEL_NUMBER(cpu));
        struct metric_block cpus = level_block(rig->metrics, LEVEL_CPU);
        assert_true(row >= 0);
        assert_string_equal(block_label(&cpus, row, "microarch"), place->microarch);
        for (int id = 0; id < SIGNAL_COUNT; id++) {
            const struct signal_definition *signal = &signal_definitions[id];
            bool exists = signal_is_software(id) || is_on_one_socket(&core->entries[id]);
            struct count value =
                signal->scope == SCOPE_CPU
                    ? rig_cpu(rig, cpu, signal->name)
                    : rig_uncore(rig, 0, signal->scope == SCOPE_CACHE ? place->cache : -1,
                                 signal->name);
            struct signal_report report = rig_report(rig, place->microarch, signal->name);
            if (report.status != (exists ? STATUS_COUNTING : STATUS_UNSUPPORTED) ||
                exists != (value.total >= 0 && value.counted_seconds > 0))
                fail_msg("%s: %s on CPU %d is %s (%s), at %g", rig->label, signal->name, cpu,
                         signal_status_name(report.status), report.reason, value.total);
        }
    }
}

static size_t check_machine(const struct catalog *catalog, const char *model, bool smt,
                            bool watchdog) {
    RIG(model, .smt = smt, .watchdog = watchdog);
    spawn_mixture(sim);
    rig_start(rig, FULL);
    /* An idle CPU gives each group a second. */
    rig_run(rig, smt ? 30 : 10);
    assert_catalog_is_counted(rig, catalog);
    if (rig->statuses_seen & ~(1U << STATUS_COUNTING | 1U << STATUS_UNSUPPORTED))
        fail_msg("%s: a group of the first plan did not run", rig->label);
    rig_assert_balance(rig, 0);
    return rig_assert_truth(rig, 1e-3);
}

static bool is_on_some_machine(const char *microarch) {
    for (size_t m = 0; sim_model_name(m); m++) {
        const struct model *model = model_find(sim_model_name(m));
        for (unsigned i = 0; i < model->n_core_types; i++)
            if (strcmp(model->core_types[i]->name, microarch) == 0)
                return true;
    }
    return false;
}

UNIT_TEST(the_full_profile_matches_the_truth_on_every_core) {
    _cleanup_(catalog_freep) struct catalog *catalog = NULL;
    assert_int_equal(catalog_load(&catalog, NULL), 0);
    size_t n = 0, series = 0;
    for (const char *model; (model = sim_model_name(n)); n++)
        for (int options = 0; options < 4; options++)
            if (!(options & 1) || model_find(model)->traits[HAS_SMT])
                series += check_machine(catalog, model, options & 1, options & 2);
    for (size_t i = 0; i < catalog_size(catalog); i++)
        assert_true(is_on_some_machine(catalog_at(catalog, i)->microarch));
    print_message("%zu series on %zu models\n", series, n);
}

UNIT_TEST(the_stall_share_is_the_same_beside_a_busy_or_an_idle_sibling) {
    RIG("sapphirerapids", .smt = true);
    for (int cpu = 0; cpu < 3; cpu++)
        sim_spawn(sim, &(struct sim_work){.cpu = cpu});
    rig_start(rig, FULL);
    rig_run(rig, 3);
    double slots[2], stalls[2];
    for (int cpu = 0; cpu < 2; cpu++) {
        slots[cpu] = rig_cpu(rig, cpu, "dispatch_cycles").total;
        stalls[cpu] = rig_cpu(rig, cpu, "dispatch_stall_cycles").total;
    }
    assert_near(slots[0], slots[1] / 2, 1e-3);
    assert_near(stalls[0] / slots[0], stalls[1] / slots[1], 1e-3);
}

UNIT_TEST(a_cgroup_on_a_hybrid_has_a_series_for_each_core_type) {
    for (const char *const *mode = rig_modes; strcmp(*mode, "off") != 0; mode++) {
        RIG("alderlake-p", .cores = 4, .smt = true);
        rig_keep_busy(rig);
        rig_start(rig, FULL "cgroups: {mode: %s}", *mode);
        rig_run(rig, 5);
        struct metric_block cgroups = level_block(rig->metrics, LEVEL_CGROUP);
        int row = level_find_row(rig->metrics, LEVEL_CGROUP, "cgroup", "/b");
        assert_in_range(row, 0, cgroups.n_rows - 2);
        assert_string_equal(block_label(&cgroups, row + 1, "cgroup"), "/b");
        assert_string_equal(block_label(&cgroups, row, "microarch"), "alderlake-p");
        assert_string_equal(block_label(&cgroups, row + 1, "microarch"), "alderlake-e");
        assert_string_not_equal(rig_report(rig, "alderlake-p", "l3_misses").event,
                                rig_report(rig, "alderlake-e", "l3_misses").event);
        rig_assert_truth(rig, 0.01);
    }
}

UNIT_TEST(custom_signals_count_what_they_name) {
    RIG("amdzen4");
    rig_keep_busy(rig);
    rig_start(rig, "custom_signals:\n"
                   "  - {name: minor, event: 'software/config=5/'}\n"
                   "  - {name: slots, event: 'cpu/event=0x1a0,umask=0x1e/'}\n"
                   "  - {name: loads, event: PAPI_LD_INS}\n");
    rig_run(rig, 3);
    assert_near(rig_cpu(rig, 0, "custom_minor").total,
                sim_true_cpu(sim, 0, SIGNAL_PAGE_FAULTS) -
                    sim_true_cpu(sim, 0, SIGNAL_MAJOR_PAGE_FAULTS),
                1e-3);
    assert_near(rig_cpu(rig, 0, "custom_slots").total,
                6 * sim_true_cpu(sim, 0, SIGNAL_DISPATCH_STALL_CYCLES), 1e-3);
    assert_near(rig_cgroup(rig, "/b", "custom_loads").total,
                sim_true_cgroup(sim, "/b", SIM_ALL, SIGNAL_LOADS), 1e-3);
}

/* Values are left out, since their last digits depend on the compiler. */
UNIT_TEST(a_machines_families_and_labels_match_the_golden_scrape) {
    RIG("amdzen2", .cores = 2);
    sim_spawn(sim, &(struct sim_work){"/system.slice/db.service"});
    rig_start(rig, "signals: [l3_misses, page_faults, dram_local_requests, shared_l3_misses]");
    rig_run(rig, 2);
    _cleanup_free_ char *scrape = rig_scrape(rig);
    _cleanup_(buffer_done) struct buffer text = {0};
    for (char *line = strtok(scrape, "\n"); line; line = strtok(NULL, "\n")) {
        if (*line != '#')
            *strrchr(line, ' ') = '\0';
        buffer_printf(&text, "%s\n", line);
    }
    assert_matches_golden(text.data, "tests/unit/golden/simulated.txt");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_machines_families_and_labels_match_the_golden_scrape),
        cmocka_unit_test(the_full_profile_matches_the_truth_on_every_core),
        cmocka_unit_test(the_stall_share_is_the_same_beside_a_busy_or_an_idle_sibling),
        cmocka_unit_test(a_cgroup_on_a_hybrid_has_a_series_for_each_core_type),
        cmocka_unit_test(custom_signals_count_what_they_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
