/* Counting inside a virtual machine. */
#include "tests/support/unit.h"

#include <string.h>

#include "tests/support/planned.h"
#include "tests/support/rig.h"

#define GUEST(...) RIG(__VA_ARGS__, .guest = true)

static void assert_no_series(const struct rig *rig, const char *signal) {
    assert_string_not_equal(rig_status(rig, signal), "counting");
    for (int cpu = 0; cpu < sim_cpu_count(rig->sim); cpu++)
        assert_true(isnan(rig_cpu(rig, cpu, signal).total));
    assert_true(isnan(rig_cgroup(rig, "/", signal).total));
    assert_true(isnan(rig_cgroup(rig, "/a", signal).total));
    assert_true(isnan(rig_uncore(rig, 0, -1, signal).total));
}

static void assert_served(const struct rig *rig, const char *signal) {
    assert_string_equal(rig_status(rig, signal), "counting");
    assert_true(rig_cpu(rig, 0, signal).total >= 0);
}

static void filter_l3_misses(const char *model, const char *mode) {
    GUEST(model, .smt = true);
    sim_filter_signal(sim, SIGNAL_L3_MISSES);
    rig_keep_busy(rig);
    rig_start(rig, "{interval: 100ms, cgroups: {mode: %s}}", mode);
    for (int sample = 0; sample < 50; sample++) {
        rig_run(rig, 1);
        assert_no_series(rig, "l3_misses");
    }
    assert_string_equal(rig_status(rig, "l3_misses"), "implausible");
    assert_says(rig_report(rig, "", "l3_misses").reason, "hypervisor filters");
    assert_served(rig, "l1d_misses");
    assert_served(rig, "dtlb_misses");
    rig_assert_truth(rig, 0.05);
}

UNIT_TEST(a_filtered_event_has_no_series_at_any_sample) {
    for (const char *const *mode = rig_modes; *mode; mode++) {
        filter_l3_misses("sapphirerapids", *mode);
        filter_l3_misses("amdzen4", *mode);
        filter_l3_misses("neoverse-v2", *mode);
    }
}

UNIT_TEST(a_guest_without_a_filter_serves_everything_from_the_first_sample) {
    GUEST("sapphirerapids");
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 1);
    assert_served(rig, "l3_misses");
    assert_int_equal(rig->statuses_seen & ~(1U << STATUS_COUNTING | 1U << STATUS_UNSUPPORTED), 0);
    rig_assert_truth(rig, 1e-3);
}

UNIT_TEST(a_sum_is_withheld_if_one_of_its_events_is_filtered) {
    GUEST("sapphirerapids");
    sim_filter_event(sim, 0xe13); /* the stores' half of dtlb_misses */
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 3);
    assert_no_series(rig, "dtlb_misses");
    assert_served(rig, "l3_misses");
}

UNIT_TEST(an_idle_guest_does_not_blame_the_hypervisor) {
    GUEST("sapphirerapids");
    sim_filter_signal(sim, SIGNAL_L3_MISSES);
    rig_start(rig, "{}");
    rig_run(rig, 10);
    assert_no_series(rig, "l3_misses");
    assert_string_equal(rig_status(rig, "l3_misses"), "unconfirmed");
}

UNIT_TEST(remote_loads_which_can_be_zero_follow_local_ones) {
    for (int local_is_filtered = 0; local_is_filtered < 2; local_is_filtered++) {
        GUEST("sapphirerapids");
        /* As on one socket, where there are none. */
        sim_filter_signal(sim, SIGNAL_L3_REMOTE_DRAM_LOADS);
        sim_filter_signal(sim, SIGNAL_L3_REMOTE_CACHE_LOADS);
        if (local_is_filtered)
            sim_filter_signal(sim, SIGNAL_L3_LOCAL_DRAM_LOADS);
        rig_keep_busy(rig);
        rig_start(rig, "signals: [full]");
        rig_run(rig, 5);
        const char *status = local_is_filtered ? "implausible" : "counting";
        assert_string_equal(rig_status(rig, "l3_remote_dram_loads"), status);
        assert_string_equal(rig_status(rig, "l3_remote_cache_loads"), status);
        assert_int_equal(rig_cpu(rig, 0, "l3_remote_dram_loads").total == 0, !local_is_filtered);
    }
}

UNIT_TEST(a_custom_event_waits_for_its_first_count_and_may_then_be_zero) {
    GUEST("sapphirerapids");
    sim_filter_event(sim, 0x20d1);
    rig_keep_busy(rig);
    rig_start(rig, "{signals: [cycles], custom_signals: [{name: rare, event: r20d1}, "
                   "{name: never, event: 'software/config=7/'}]}");
    rig_run(rig, 5);
    assert_no_series(rig, "custom_rare");
    assert_string_equal(rig_status(rig, "custom_rare"), "unconfirmed");
    assert_served(rig, "custom_never"); /* the kernel's own events are never filtered */

    double before = sim_true_cpu(sim, 0, SIGNAL_L3_MISSES);
    sim_filter_nothing(sim);
    rig_run(rig, 1);
    double counted = sim_true_cpu(sim, 0, SIGNAL_L3_MISSES) - before;
    sim_filter_event(sim, 0x20d1);
    rig_run(rig, 60);
    assert_near(rig_cpu(rig, 0, "custom_rare").total, counted, 1e-3);
}

UNIT_TEST(a_sockets_signal_is_confirmed_like_a_cores) {
    GUEST("sapphirerapids");
    sim_filter_signal(sim, SIGNAL_DRAM_WRITE_BYTES);
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    for (int sample = 0; sample < 3; sample++) {
        rig_run(rig, 1);
        assert_no_series(rig, "dram_write_bytes");
        assert_true(rig_uncore(rig, 0, -1, "dram_read_bytes").total > 0);
    }
    assert_string_equal(rig_status(rig, "dram_write_bytes"), "implausible");
    rig_assert_truth(rig, 1e-3);
}

UNIT_TEST(what_is_known_of_an_event_outlasts_a_reload_and_a_pause) {
    GUEST("sapphirerapids");
    sim_filter_signal(sim, SIGNAL_L3_MISSES);
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 3);
    collector_pause(rig->collector, true);
    rig_run(rig, 1);
    collector_pause(rig->collector, false);
    assert_int_equal(rig_reload(rig, "signals: [full]"), 0);
    assert_served(rig, "l2_misses");
    assert_says(rig_report(rig, "", "l3_misses").reason, "hypervisor filters");
    assert_no_series(rig, "loads");
}

UNIT_TEST(a_move_to_a_host_that_filters_withdraws_the_signal_until_the_next_move) {
    GUEST("sapphirerapids", .cores = 4);
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 2);
    sim_filter_signal(sim, SIGNAL_L3_MISSES);
    rig_run(rig, 30);
    assert_no_series(rig, "l3_misses");
    sim_filter_nothing(sim);
    rig_run(rig, 2);
    assert_served(rig, "l3_misses");
}

static void count_with_few(const char *model, unsigned counters, bool no_fixed) {
    GUEST(model, .counters = counters, .no_fixed = no_fixed, .no_uncore = true);
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 10);
    if (sim_cpu_stats(sim, 0).multiplexed > 0)
        fail_msg("%s: the kernel multiplexes on %u counters", rig->label, counters);
    assert_int_equal(rig->statuses_seen & 1U << STATUS_STARVED, 0);
    assert_near(rig_cpu(rig, 0, "cycles").counted_seconds, 10, 1e-3);
    assert_served(rig, "l3_misses");
    rig_assert_truth(rig, 1e-3);
}

UNIT_TEST(few_counters_are_found_out_and_planned_for) {
    count_with_few("neoverse-v2", 2, false);
    count_with_few("neoverse-n1", 5, false);
    count_with_few("amdzen4", 4, false);
    count_with_few("sapphirerapids", 4, false);
    count_with_few("sapphirerapids", 4, true);
}

UNIT_TEST(a_named_cpu_model_gets_only_what_is_the_same_on_later_hardware) {
    /* The model, the hardware, and a signal that has kept its encoding. */
    static const char *const pairs[][3] = {{"cascadelakex", "sapphirerapids", "l3_misses"},
                                           {"icelakex", "graniterapids", "l3_misses"},
                                           {"haswell", "skylakex", "l3_misses"},
                                           {"amdzen2", "amdzen4", "dtlb_misses"}};
    for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
        GUEST(pairs[i][1], .poses_as = pairs[i][0], .no_uncore = true);
        rig_keep_busy(rig);
        rig_start(rig, "signals: [full]");
        rig_run(rig, 5);
        assert_true(rig_assert_truth(rig, 1e-3) > 10);
        assert_served(rig, pairs[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_filtered_event_has_no_series_at_any_sample),
        cmocka_unit_test(a_guest_without_a_filter_serves_everything_from_the_first_sample),
        cmocka_unit_test(a_sum_is_withheld_if_one_of_its_events_is_filtered),
        cmocka_unit_test(an_idle_guest_does_not_blame_the_hypervisor),
        cmocka_unit_test(remote_loads_which_can_be_zero_follow_local_ones),
        cmocka_unit_test(a_custom_event_waits_for_its_first_count_and_may_then_be_zero),
        cmocka_unit_test(a_sockets_signal_is_confirmed_like_a_cores),
        cmocka_unit_test(what_is_known_of_an_event_outlasts_a_reload_and_a_pause),
        cmocka_unit_test(a_move_to_a_host_that_filters_withdraws_the_signal_until_the_next_move),
        cmocka_unit_test(few_counters_are_found_out_and_planned_for),
        cmocka_unit_test(a_named_cpu_model_gets_only_what_is_the_same_on_later_hardware),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
