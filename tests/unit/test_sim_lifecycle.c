/* The schedule, pauses and reloads. */
#include "tests/support/unit.h"

#include <errno.h>
#include <string.h>

#include "base/random.h"
#include "tests/support/rig.h"

UNIT_TEST(late_wake_ups_do_not_shift_the_schedule) {
    RIG("skylakex", .smt = true);
    sim_faults(sim)->read_cost_ns = 2000;
    rig_keep_busy(rig);
    rig_start(rig, "interval: 100ms");
    uint64_t start = sim_now(sim), seed = 1, lateness = 20 * NS_PER_MS;
    for (uint64_t samples = 0; samples < 1000;) {
        sim_advance_to(sim, collector_deadline(rig->collector) + random_next(&seed) % lateness);
        uint64_t now = sim_now(sim);
        if (collector_run(rig->collector))
            assert_in_range(now - start - ++samples * 100 * NS_PER_MS, 0, lateness + NS_PER_MS);
    }
    rig_emit(rig);
    assert_int_equal(rig_value(rig, "memstall_samples_total"), 1000);
    assert_int_equal(rig_value(rig, "memstall_samples_missed_total"), 0);
    assert_near(rig_cpu_seconds(rig, 0), (sim_now(sim) - start) / 1e9, 1e-4);
    rig_assert_truth(rig, 0.01);
}

UNIT_TEST(a_stall_counts_missed_samples_and_loses_no_work) {
    for (const char *const *mode = rig_modes; *mode; mode++) {
        RIG("skylakex", .smt = true);
        rig_keep_busy(rig);
        rig_start(rig, "cgroups: {mode: %s}", *mode);
        uint64_t start = sim_now(sim);
        rig_run(rig, 2);
        sim_advance(sim, 5500 * NS_PER_MS);
        rig_run(rig, 3);
        assert_int_equal(rig_value(rig, "memstall_samples_total"), 5);
        assert_int_equal(rig_value(rig, "memstall_samples_missed_total"), 4);
        assert_int_equal(sim_now(sim) - start, 9 * NS_PER_S);
        rig_assert_truth(rig, 0.01);
    }
}

UNIT_TEST(a_long_interval_has_its_first_sample_soon) {
    RIG("skylakex");
    rig_keep_busy(rig);
    rig_start(rig, "interval: 2m");
    uint64_t start = sim_now(sim);
    rig_run(rig, 1);
    uint64_t first = sim_now(sim);
    assert_in_range(first - start, 0, NS_PER_S);
    rig_run(rig, 1);
    assert_int_equal(sim_now(sim) - first, 120 * NS_PER_S);
    rig_assert_truth(rig, 1e-3);
}

UNIT_TEST(a_pause_frees_the_pmu_at_once_and_the_series_make_up_for_it) {
    for (const char *const *mode = rig_modes; *mode; mode++) {
        RIG("amdzen4");
        rig_keep_busy(rig);
        rig_start(rig, "cgroups: {mode: %s}", *mode);
        rig_run_for(rig, 2500 * NS_PER_MS);
        collector_pause(rig->collector, true);
        struct sim_rival *rival = sim_rival_start(sim, 0, SIM_PER_TASK, SIM_ALL);
        rig_run_for(rig, 20 * NS_PER_MS);
        assert_near(sim_rival_coverage(sim, rival), 1, 1e-6);
        sim_rival_stop(sim, rival);

        rig_run(rig, 10);
        assert_int_equal(sim_cpu_stats(sim, 0).hardware, 0);
        assert_string_equal(rig_status(rig, "cycles"), "paused");
        assert_string_equal(rig_status(rig, "dram_read_bytes"), "paused");
        assert_true(isnan(rig_cpu(rig, 0, "l3_misses").total));
        assert_true(isnan(rig_cgroup(rig, "/a", "l3_misses").total));
        assert_true(isnan(rig_uncore(rig, 0, -1, "dram_read_bytes").total));
        rig_assert_truth(rig, 1e-3);

        collector_pause(rig->collector, false);
        rig_run(rig, 2);
        rig_assert_truth(rig, 0.01);
        rig_mark(rig);
        rig_run(rig, 2);
        assert_true(rig_uncore(rig, 0, -1, "dram_read_bytes").total > 0);
        rig_assert_truth(rig, 0.01);
    }
}

static void assert_survivors_are_whole(struct rig *rig) {
    static const enum signal_id survivors[] = {SIGNAL_CYCLES, SIGNAL_L3_MISSES, SIGNAL_PAGE_FAULTS};
    for (size_t i = 0; i < ARRAY_SIZE(survivors); i++) {
        const char *name = signal_definitions[survivors[i]].name;
        assert_near(rig_cpu(rig, 0, name).total, sim_true_cpu(rig->sim, 0, survivors[i]), 0.005);
        assert_near(rig_cgroup(rig, "/a", name).total,
                    sim_true_cgroup(rig->sim, "/a", SIM_ALL, survivors[i]), 0.005);
    }
    assert_near(rig_uncore(rig, 0, -1, "dram_read_bytes").total,
                sim_true_socket(rig->sim, 0, SIGNAL_DRAM_READ_BYTES), 0.005);
}

UNIT_TEST(a_reload_keeps_every_surviving_counter) {
    static const char *const changes[] = {
        "{}",
        "signals: [full]",
        "{signals: [full], interval: 300ms}",
        "{signals: [full], max_counters: 2}",
        "{signals: [full], cgroups: {overhead_budget: 'off'}}",
        "{signals: [full], custom_signals: [{name: minor, event: 'software/config=5/'}]}",
        "cgroups: {mode: perf}",
        "cgroups: {mode: perf, max_depth: 2}",
        "signals: [l3_misses, page_faults, dram_read_bytes]",
    };
    RIG("skylakex", .smt = true);
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
        rig_run_for(rig, 1300 * NS_PER_MS);
        assert_int_equal(rig_reload(rig, "%s", changes[i]), 0);
        rig_run(rig, 4);
        assert_survivors_are_whole(rig);
    }
    assert_true(isnan(rig_cpu(rig, 0, "l2_misses").total));
}

UNIT_TEST(a_reload_that_cannot_work_leaves_the_old_configuration_counting) {
    RIG("skylakex", .cores = 8, .hard_descriptors = 250);
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 2);
    assert_int_equal(rig_reload(rig, "signals: [full]"), -EMFILE);
    rig_run(rig, 2);
    assert_true(rig_reload(rig, "cpus: {exclude: 0-7}") < 0);
    rig_run(rig, 2);
    assert_true(isnan(rig_cpu(rig, 0, "loads").total));
    assert_survivors_are_whole(rig);
}

UNIT_TEST(a_reload_can_exclude_a_cpu) {
    for (const char *const *mode = rig_modes; *mode; mode++) {
        RIG("skylakex");
        rig_keep_busy(rig);
        sim_spawn(sim, &(struct sim_work){"/c", 1});
        rig_start(rig, "cgroups: {mode: %s}", *mode);
        rig_run(rig, 2);
        assert_int_equal(rig_reload(rig, "{cpus: {exclude: '1'}, cgroups: {mode: %s}}", *mode), 0);
        struct sim_cpu_stats before = sim_cpu_stats(sim, 1);
        rig_run(rig, 2);
        struct sim_cpu_stats after = sim_cpu_stats(sim, 1);
        assert_int_equal(after.events, 0);
        assert_int_equal(after.interrupts + after.hook_reads,
                         before.interrupts + before.hook_reads);
        assert_false(rig_has_cpu(rig, 1));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(late_wake_ups_do_not_shift_the_schedule),
        cmocka_unit_test(a_stall_counts_missed_samples_and_loses_no_work),
        cmocka_unit_test(a_long_interval_has_its_first_sample_soon),
        cmocka_unit_test(a_pause_frees_the_pmu_at_once_and_the_series_make_up_for_it),
        cmocka_unit_test(a_reload_keeps_every_surviving_counter),
        cmocka_unit_test(a_reload_that_cannot_work_leaves_the_old_configuration_counting),
        cmocka_unit_test(a_reload_can_exclude_a_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
