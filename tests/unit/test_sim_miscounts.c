/* Counters that run and give a wrong count, and clocks that disagree. */
#include "tests/support/unit.h"

#include <string.h>

#include "tests/support/planned.h"
#include "tests/support/rig.h"

/* Eight counters, of which Linux does not know that only four can count some of our events. */
static const struct sim_machine lax_kernels[] = {
    {"broadwellx"}, {"skylakex"}, {"cascadelakex"}, {"graniterapids", .linux_6_1 = true}};

#define DRAM_LOADS "signals: [l3_misses, l3_local_dram_loads, l3_remote_dram_loads]"
#define LAX_RIG(i)                                                                                 \
    RIG(lax_kernels[i].model, .linux_6_1 = lax_kernels[i].linux_6_1, .watchdog = true)

UNIT_TEST(events_land_on_counters_that_can_count_them) {
    static const char *const configs[] = {
        "{}", "{max_counters: all}", "{signals: [full], max_counters: all}",
        /* Linux puts these on the low counters, although the catalog has neither. */
        "{signals: [l3_misses, l3_local_dram_loads, l3_remote_dram_loads], max_counters: all, "
        "custom_signals: [{name: miss, event: r01d2}, {name: hit, event: r02d2}]}"};
    for (size_t i = 0; i < ARRAY_SIZE(lax_kernels); i++)
        for (size_t c = 0; c < ARRAY_SIZE(configs); c++) {
            LAX_RIG(i);
            rig_keep_busy(rig);
            rig_start(rig, "%s", configs[c]);
            rig_run(rig, 8);
            assert_int_equal(rig->statuses_seen & 1U << STATUS_IMPLAUSIBLE, 0);
            assert_near(rig_cpu(rig, 0, "l3_local_dram_loads").total,
                        sim_true_cpu(sim, 0, SIGNAL_L3_LOCAL_DRAM_LOADS), 1e-3);
            rig_assert_truth(rig, 1e-3);
        }
}

UNIT_TEST(events_that_another_program_pushes_onto_wrong_counters_are_withdrawn) {
    for (int taken = 1; taken <= 4; taken++) {
        RIG("skylakex");
        rig_keep_busy(rig);
        struct sim_rival *rival = sim_rival_start(sim, 1, SIM_PINNED, taken);
        rig_start(rig,
                  "signals: [l2_misses, l3_misses, l3_local_dram_loads, l3_remote_dram_loads]");
        for (int sample = 0; sample < 3; sample++) {
            rig_run(rig, 1);
            rig_assert_truth(rig, 1e-3);
        }
        assert_says(rig_report(rig, "", "l3_remote_dram_loads").reason, "cannot count");
        assert_true(rig_cpu(rig, 1, "l3_misses").total > 0);
        assert_true(rig_cpu(rig, 0, "l3_remote_dram_loads").total > 0);

        sim_rival_stop(sim, rival);
        rig_run(rig, 15);
        assert_string_equal(rig_status(rig, "l3_remote_dram_loads"), "counting");
        rig_mark(rig);
        rig_run(rig, 2);
        rig_assert_truth(rig, 1e-3);
    }
}

UNIT_TEST(stalls_that_it_pushes_are_never_served_as_zero) {
    for (int taken = 1; taken <= 4; taken++) {
        RIG("skylakex");
        rig_keep_busy(rig);
        sim_rival_start(sim, 1, SIM_PINNED, taken);
        rig_start(rig, "signals: [l2_misses, l3_misses, memory_stall_cycles]");
        rig_run(rig, 3);
        assert_false(rig_cpu(rig, 1, "memory_stall_cycles").total == 0);
        assert_true(rig_cpu(rig, 0, "memory_stall_cycles").total > 0);
    }
}

UNIT_TEST(mode_perf_withholds_what_its_own_events_would_push_onto_wrong_counters) {
    for (size_t i = 0; i < ARRAY_SIZE(lax_kernels); i++) {
        LAX_RIG(i);
        rig_keep_busy(rig);
        rig_start(rig, "{" DRAM_LOADS ", cgroups: {mode: perf}}");
        rig_run(rig, 5);
        rig_assert_truth(rig, 0.01);
        assert_says(rig_report(rig, "", "l3_local_dram_loads").reason, "BPF");

        /* Its events go, but the CPU's own would stay where those have pushed them. */
        for (int tick = 0; tick < 4; tick++) {
            rig_reload(rig, "{" DRAM_LOADS ", cgroups: {mode: perf}}");
            rig_run_for(rig, NS_PER_S + 4 * NS_PER_MS * (uint64_t)tick);
            rig_reload(rig, "{" DRAM_LOADS ", cgroups: {mode: bpf}}");
            rig_run(rig, 2);
            assert_string_equal(rig_status(rig, "l3_local_dram_loads"), "counting");
            rig_mark(rig);
            rig_run(rig, 1);
            rig_assert_truth(rig, 1e-3);
        }
    }
}

UNIT_TEST(a_kernel_that_does_not_know_the_cpu_is_pointed_out) {
    for (int old = 0; old < 2; old++) {
        PLANNED(p, "graniterapids", .linux_6_1 = old);
        planned_make(&p, NULL, "{}");
        const char *caveat = planned_source(&p, "l3_misses")->caveat;
        assert_int_equal(strstr(caveat, "does not know this CPU") != NULL, old);
    }
}

static void zero_a_counter(const char *mode, const char *signal, uint64_t config) {
    RIG("sapphirerapids");
    rig_keep_busy(rig);
    rig_start(rig, "cgroups: {mode: %s}", mode);
    rig_run(rig, 20);
    /* For long enough that every group has a slice. */
    for (int i = 0; i < 20; i++) {
        sim_zero_counter(sim, 0, config);
        rig_run_for(rig, 10 * NS_PER_MS);
    }
    rig_run(rig, 1);
    assert_string_equal(rig_status(rig, signal), "implausible");
    assert_true(rig_cpu(rig, 1, "l3_misses").total > 0);
    rig_run(rig, 19);
    assert_string_equal(rig_status(rig, signal), "counting");
    rig_assert_truth(rig, 0.06);
}

UNIT_TEST(a_count_that_no_cpu_could_reach_is_dropped) {
    for (const char *const *mode = rig_modes; *mode; mode++) {
        zero_a_counter(*mode, "instructions", 0xc0);
        zero_a_counter(*mode, "l3_misses", 0x20d1);
    }
    zero_a_counter("off", "dram_read_bytes", 0xcf05);
}

UNIT_TEST(a_slewed_clock_is_not_taken_for_hotplug) {
    for (const char *const *mode = rig_modes; *mode; mode++) {
        RIG("sapphirerapids");
        sim_faults(sim)->clock_slew = 1.0 / 12; /* chrony's default limit */
        rig_keep_busy(rig);
        rig_start(rig, "cgroups: {mode: %s}", *mode);
        uint64_t opens = sim_cpu_stats(sim, 0).opens;
        rig_run(rig, 5);
        assert_int_equal(sim_cpu_stats(sim, 0).opens, opens);
        assert_near(rig_cpu(rig, 0, "page_faults").total, sim_true_cpu(sim, 0, SIGNAL_PAGE_FAULTS),
                    1e-3);
        if (strcmp(*mode, "perf") != 0)
            rig_assert_truth(rig, 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_land_on_counters_that_can_count_them),
        cmocka_unit_test(events_that_another_program_pushes_onto_wrong_counters_are_withdrawn),
        cmocka_unit_test(stalls_that_it_pushes_are_never_served_as_zero),
        cmocka_unit_test(mode_perf_withholds_what_its_own_events_would_push_onto_wrong_counters),
        cmocka_unit_test(a_kernel_that_does_not_know_the_cpu_is_pointed_out),
        cmocka_unit_test(a_count_that_no_cpu_could_reach_is_dropped),
        cmocka_unit_test(a_slewed_clock_is_not_taken_for_hotplug),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
