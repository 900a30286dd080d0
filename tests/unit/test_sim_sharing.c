/* Counters that others hold, and counters that only seem to work. */
#include "tests/support/unit.h"

#include <string.h>

#include "tests/support/rig.h"

static void assert_withdrawn(const struct rig *rig, const char *signal, const char *status) {
    assert_string_equal(rig_status(rig, signal), status);
    assert_true(isnan(rig_cpu(rig, 0, signal).total));
    assert_true(isnan(rig_cgroup(rig, "/a", signal).total));
}

/* Everything counts again, and rightly. */
static void assert_healthy(struct rig *rig) {
    assert_string_equal(rig_status(rig, "cycles"), "counting");
    assert_string_equal(rig_status(rig, "l3_misses"), "counting");
    rig->statuses_seen = 0;
    rig_mark(rig);
    /* Cgroup events get so little time that work is often carried for a second or two. */
    bool is_mode_perf = strcmp(rig_mode(rig), "perf") == 0;
    rig_run(rig, is_mode_perf ? 40 : 5);
    if (rig->statuses_seen & (1U << STATUS_STARVED | 1U << STATUS_IMPLAUSIBLE))
        fail_msg("%s: a signal was starved or implausible again", rig->label);
    assert_true(rig_cpu(rig, 0, "l3_misses").total > 0);
    assert_true(!rig_rows(rig, LEVEL_CGROUP) || rig_cgroup(rig, "/a", "l3_misses").total > 0);
    rig_assert_truth(rig, is_mode_perf ? 0.05 : 0.01);
}

static void starve_and_release(const char *model, const char *mode, unsigned samples_before) {
    RIG(model, .smt = true, .watchdog = true);
    rig_keep_busy(rig);
    rig_start(rig, "cgroups: {mode: %s}", mode);
    rig_run(rig, samples_before);
    struct sim_rival *rivals[4];
    for (int cpu = 0; cpu < sim_cpu_count(sim); cpu++)
        rivals[cpu] = sim_rival_start(sim, cpu, SIM_PINNED, SIM_ALL);

    rig_run(rig, 1);
    for (int sample = 0; sample < 20; sample++) {
        rig_run(rig, 1);
        assert_withdrawn(rig, "cycles", "starved");
        assert_withdrawn(rig, "l3_misses", "starved");
    }
    assert_near(rig_cpu(rig, 0, "page_faults").total, sim_true_cpu(sim, 0, SIGNAL_PAGE_FAULTS),
                1e-3);

    /* A series that has had a value makes up for the gap. One that has not begins afterwards. */
    double unseen = samples_before ? 0 : sim_true_cpu(sim, 0, SIGNAL_L3_MISSES);
    for (int cpu = 0; cpu < sim_cpu_count(sim); cpu++)
        sim_rival_stop(sim, rivals[cpu]);
    rig_run(rig, 3);
    assert_healthy(rig);
    assert_near(rig_cpu(rig, 0, "l3_misses").total, sim_true_cpu(sim, 0, SIGNAL_L3_MISSES) - unseen,
                0.15);
}

UNIT_TEST(pinned_counters_starve_the_signals_until_they_are_released) {
    for (const char *const *mode = rig_modes; *mode; mode++) {
        starve_and_release("skylakex", *mode, 3);
        starve_and_release("amdzen4", *mode, 0);
    }
}

UNIT_TEST(starvation_on_one_cpu_leaves_the_others_counting) {
    RIG("skylakex");
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    sim_rival_start(sim, 0, SIM_PINNED, SIM_ALL);
    rig_run(rig, 10);
    assert_withdrawn(rig, "l3_misses", "starved");
    assert_near(rig_cpu(rig, 1, "l3_misses").total, sim_true_cpu(sim, 1, SIGNAL_L3_MISSES), 0.01);
    assert_near(rig_cgroup(rig, "/b", "l3_misses").total, sim_true_cpu(sim, 1, SIGNAL_L3_MISSES),
                0.01);
}

UNIT_TEST(a_pmu_that_barely_counts_is_implausible_only_on_a_busy_cpu) {
    for (const char *const *mode = rig_modes; *mode; mode++) {
        RIG("skylakex");
        sim_cgroup_create(sim, "/a");
        sim_faults(sim)->count_factor = 1e-6;
        rig_start(rig, "cgroups: {mode: %s}", *mode);
        rig_run(rig, 10);
        assert_int_equal(rig->statuses_seen & 1U << STATUS_IMPLAUSIBLE, 0);
        unsigned events = sim_cpu_stats(sim, 1).hardware;

        sim_spawn(sim, &(struct sim_work){"/a"});
        rig_run(rig, 2);
        assert_withdrawn(rig, "instructions", "implausible");
        assert_withdrawn(rig, "l3_misses", "implausible");
        assert_string_equal(rig_status(rig, "page_faults"), "counting");
        assert_false(isnan(rig_cpu(rig, 1, "instructions").total));
        if (strcmp(*mode, "perf") != 0)
            assert_int_equal(sim_cpu_stats(sim, 0).hardware, events);

        sim_faults(sim)->count_factor = 1;
        rig_run(rig, 3);
        assert_healthy(rig);
    }
}

static void split_around(const char *model, const char *mode, bool watchdog, unsigned hidden) {
    RIG(model, .smt = true, .watchdog = watchdog);
    /* As in a container that cannot see the setting. */
    sim_write_file(sim, "/proc/sys/kernel/nmi_watchdog", "0\n");
    sim_faults(sim)->hidden_counters = hidden;
    rig_keep_busy(rig);
    rig_start(rig, "{signals: [full], max_counters: all, cgroups: {mode: %s}}", mode);
    rig_run(rig, 8);
    /* A group that fits once cycles and instructions have given way is multiplexed with them. */
    assert_int_equal(rig->statuses_seen >> STATUS_STARVED & 1, hidden > 0);
    assert_healthy(rig);
}

UNIT_TEST(a_group_that_opens_but_never_runs_is_split) {
    for (const char *const *mode = rig_modes; *mode; mode++) {
        split_around("skylakex", *mode, true, 0);
        split_around("skylakex", *mode, false, 1); /* a watchdog on a general counter */
        split_around("amdzen4", *mode, true, 0);
        split_around("amdzen4", *mode, true, 2);
        split_around("neoverse-v2", *mode, false, 2);
    }
}

UNIT_TEST(a_lasting_hidden_user_costs_few_samples) {
    RIG("amdzen4");
    sim_faults(sim)->hidden_counters = 4;
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    unsigned absent = 0;
    for (int sample = 0; sample < 400; sample++) {
        rig_run(rig, 1);
        absent += isnan(rig_cpu(rig, 0, "l3_misses").total);
    }
    assert_in_range(absent, 1, 8);
}

static void share_with(const char *model, enum sim_rival_kind kind, int counters,
                       bool rival_first) {
    RIG(model, .smt = true, .watchdog = true);
    rig_keep_busy(rig);
    const struct sim_rival *rival = rival_first ? sim_rival_start(sim, 0, kind, counters) : NULL;
    rig_start(rig, "{}");
    rig_run(rig, 1);
    rival = rival ?: sim_rival_start(sim, 0, kind, counters);
    rig_run(rig, 10);
    double coverage = sim_rival_coverage(sim, rival);
    if (coverage < (counters == 1 ? 0.99 : 0.2))
        fail_msg("%s: a rival for %d counters ran %g of the time", rig->label, counters, coverage);
    assert_int_equal(rig->statuses_seen & 1U << STATUS_STARVED, 0);
    rig_assert_truth(rig, 0.01);
}

UNIT_TEST(other_users_of_the_counters_get_running_time) {
    static const char *const models[] = {"skylakex", "sapphirerapids", "amdzen4", "neoverse-n1"};
    for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
        for (int rival_first = 0; rival_first < 2; rival_first++) {
            share_with(models[i], SIM_PER_TASK, 1, rival_first);
            share_with(models[i], SIM_CPU_WIDE, 1, rival_first);
            share_with(models[i], SIM_CPU_WIDE, 3, rival_first);
        }
    }
}

UNIT_TEST(max_counters_is_obeyed) {
    static const char *const models[] = {"skylakex", "sapphirerapids", "amdzen4", "neoverse-n1"};
    for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
        for (unsigned limit = 2; limit <= 4; limit++) {
            RIG(models[i], .watchdog = true);
            rig_keep_busy(rig);
            rig_start(rig, "{signals: [full], max_counters: %u}", limit);
            rig_run(rig, 4);
            assert_in_range(sim_cpu_stats(sim, 0).peak_general, 1, limit);
            rig_assert_truth(rig, 0.3);
        }
    }
}

UNIT_TEST(an_idle_cpu_is_seldom_interrupted) {
    for (const char *const *mode = rig_modes; *mode; mode++) {
        RIG("skylakex", .smt = true);
        sim_spawn(sim, &(struct sim_work){"/a"});
        rig_start(rig, "{signals: [full], cgroups: {mode: %s}}", *mode);
        rig_run(rig, 3);
        uint64_t before = sim_cpu_stats(sim, 1).interrupts;
        rig_run(rig, 20);
        assert_in_range(sim_cpu_stats(sim, 1).interrupts - before, 1, 20 * 10);
    }
}

UNIT_TEST(a_tenant_that_holds_one_cpus_counters_does_not_shrink_the_others_groups) {
    RIG("sapphirerapids", .cores = 4);
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 5);
    double coverage = rig_cpu(rig, 1, "l3_misses").counted_seconds / 5;
    uint64_t opens = sim_cpu_stats(sim, 1).opens;
    sim_rival_start(sim, 0, SIM_PINNED, SIM_ALL);
    rig_run(rig, 20);
    assert_withdrawn(rig, "l3_misses", "starved");
    assert_int_equal(sim_cpu_stats(sim, 1).opens, opens);
    assert_near(rig_cpu(rig, 1, "l3_misses").counted_seconds / 25, coverage, 0.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pinned_counters_starve_the_signals_until_they_are_released),
        cmocka_unit_test(starvation_on_one_cpu_leaves_the_others_counting),
        cmocka_unit_test(a_pmu_that_barely_counts_is_implausible_only_on_a_busy_cpu),
        cmocka_unit_test(a_group_that_opens_but_never_runs_is_split),
        cmocka_unit_test(a_lasting_hidden_user_costs_few_samples),
        cmocka_unit_test(other_users_of_the_counters_get_running_time),
        cmocka_unit_test(max_counters_is_obeyed),
        cmocka_unit_test(an_idle_cpu_is_seldom_interrupted),
        cmocka_unit_test(a_tenant_that_holds_one_cpus_counters_does_not_shrink_the_others_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
