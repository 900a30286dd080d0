/* Hosts that get another event than a core type's first choice, and CPUs outside the catalog. */
#include "tests/support/unit.h"

#include "tests/support/planned.h"
#include "tests/support/rig.h"

#define FULL "signals: [full]\n"
#define ARM_EVENTS "/sys/devices/armv8_pmuv3_0/events/"

static void run_busy(struct rig *rig) {
    rig_keep_busy(rig);
    rig_start(rig, FULL);
    rig_run(rig, 3);
    rig_assert_truth(rig, 1e-3);
}

static void assert_approximated(const struct rig *rig, const char *signal, const char *event) {
    struct signal_report report = rig_report(rig, "", signal);
    assert_string_equal(signal_status_name(report.status), "counting");
    assert_int_equal(report.fidelity, FIDELITY_APPROXIMATE);
    assert_string_equal(report.event, event);
    assert_true(rig_cpu(rig, 0, signal).total > 0);
}

static void assert_unsupported(const struct rig *rig, const char *signal, const char *reason) {
    assert_string_equal(rig_status(rig, signal), "unsupported");
    assert_says(rig_report(rig, "", signal).reason, reason);
}

UNIT_TEST(an_arm_guest_of_kvm_counts_its_stalls_in_cycles) {
    static const char *const models[] = {"neoverse-v1", "neoverse-n2", "neoverse-v2", "neoverse-v3",
                                         "neoverse-n3"};
    for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
        RIG(models[i], .guest = true);
        run_busy(rig);
        assert_approximated(rig, "dispatch_stall_cycles", "STALL_BACKEND");
    }
}

UNIT_TEST(on_one_arm_socket_every_dram_load_is_local) {
    RIG("neoverse-v1");
    run_busy(rig);
    assert_approximated(rig, "l3_local_dram_loads", "LL_CACHE_MISS_RD");
    assert_unsupported(rig, "l3_remote_dram_loads", "one socket");
}

UNIT_TEST(on_two_arm_sockets_the_remote_loads_are_taken_off) {
    RIG("neoverse-v2", .sockets = 2);
    run_busy(rig);
    assert_approximated(rig, "l3_local_dram_loads", "LL_CACHE_MISS_RD - REMOTE_ACCESS");
    assert_approximated(rig, "l3_remote_dram_loads", "REMOTE_ACCESS");
}

UNIT_TEST(local_loads_are_served_while_nothing_is_remote) {
    RIG("neoverse-v2", .sockets = 2);
    sim_filter_event(sim, 0x31);
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 5);
    assert_near(rig_cpu(rig, 0, "l3_local_dram_loads").total,
                sim_true_cpu(sim, 0, SIGNAL_L3_MISSES), 1e-3);
}

/* The rig fails a test as soon as a series falls. */
UNIT_TEST(a_difference_of_events_never_falls) {
    RIG("neoverse-v2", .sockets = 2);
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 2);
    double before = rig_cpu(rig, 0, "l3_local_dram_loads").total;
    sim_filter_event(sim, 0x37);
    rig_run(rig, 2);
    assert_true(before > 0);
    assert_near(rig_cpu(rig, 0, "l3_local_dram_loads").total, before, 0.05);
}

UNIT_TEST(two_arm_sockets_without_the_remote_event_get_no_local_loads) {
    RIG("neoverse-v2", .sockets = 2);
    sim_remove_file(sim, ARM_EVENTS "remote_access");
    run_busy(rig);
    assert_unsupported(rig, "l3_local_dram_loads", "does not advertise REMOTE_ACCESS");
    assert_unsupported(rig, "l3_remote_dram_loads", "does not advertise REMOTE_ACCESS");
}

UNIT_TEST(a_kernel_that_would_cut_a_unit_mask_short_is_not_given_it) {
    RIG("clearwaterforest", .linux_6_1 = true);
    rig_keep_busy(rig);
    rig_start(rig, "{signals: [l2_fills], custom_signals: [{name: x, event: L2_REQUEST.MISS}]}");
    rig_run(rig, 2);
    assert_approximated(rig, "l2_fills", "LONGEST_LAT_CACHE.REFERENCE");
    assert_unsupported(rig, "custom_x", "unit mask above 0xff");
    rig_assert_truth(rig, 1e-3);
}

UNIT_TEST(a_ryzen_is_not_read_by_the_codes_of_an_epycs_channels) {
    RIG("amdzen3");
    sim_write_file(sim, "/proc/cpuinfo",
                   "vendor_id : AuthenticAMD\ncpu family : 25\nmodel : 33\nstepping : 0\n");
    run_busy(rig);
    assert_string_equal(rig_report(rig, "", "cycles").microarch, "amdzen3");
    assert_unsupported(rig, "dram_bytes", "server");
}

UNIT_TEST(an_unknown_arm_core_gets_the_common_events_that_it_advertises) {
    RIG("neoverse-v2", .unknown_cpu = true);
    sim_remove_file(sim, ARM_EVENTS "itlb_walk");
    run_busy(rig);
    assert_string_equal(rig_report(rig, "", "cycles").microarch, "generic");
    assert_approximated(rig, "l1d_misses", "L1D_CACHE_REFILL");
    assert_approximated(rig, "l2_misses", "L2D_CACHE_REFILL");
    assert_approximated(rig, "l3_misses", "LL_CACHE_MISS_RD");
    assert_approximated(rig, "dtlb_misses", "DTLB_WALK");
    assert_approximated(rig, "dispatch_stall_cycles", "STALL_BACKEND");
    assert_approximated(rig, "dispatch_cycles", "CPU_CYCLES");
    assert_approximated(rig, "memory_stall_cycles", "STALL_BACKEND_MEM");
    assert_unsupported(rig, "itlb_misses", "not in the catalog");
    assert_unsupported(rig, "loads", "not in the catalog");
}

/* QEMU advertises STALL_BACKEND, and counts zero for it: target/arm's pm_events. */
UNIT_TEST(an_unknown_arm_core_without_cache_events_is_taken_for_an_emulator) {
    RIG("neoverse-v2", .unknown_cpu = true);
    sim_remove_file(sim, ARM_EVENTS "l1d_cache");
    run_busy(rig);
    assert_string_equal(rig_status(rig, "instructions"), "counting");
    assert_unsupported(rig, "dispatch_stall_cycles", "not in the catalog");
}

UNIT_TEST(an_unknown_intel_core_gets_its_last_level_cache) {
    RIG("skylakex", .unknown_cpu = true);
    run_busy(rig);
    assert_approximated(rig, "l3_accesses", "LONGEST_LAT_CACHE.REFERENCE");
    assert_approximated(rig, "l3_misses", "LONGEST_LAT_CACHE.MISS");
    assert_unsupported(rig, "l2_misses", "not in the catalog");
}

UNIT_TEST(where_the_last_level_is_l2_its_misses_are_not_called_l3_misses) {
    RIG("core2", .unknown_cpu = true);
    run_busy(rig);
    assert_approximated(rig, "l2_misses", "LONGEST_LAT_CACHE.MISS");
    assert_unsupported(rig, "l3_misses", "not in the catalog");
}

/* On AMD, Linux's cache-misses is an L2 event. */
UNIT_TEST(an_unknown_x86_core_that_does_not_advertise_them_gets_no_cache_events) {
    for (int amd = 0; amd < 2; amd++) {
        RIG(amd ? "amdzen4" : "skylakex", .unknown_cpu = true);
        if (!amd)
            sim_remove_file(sim, "/sys/devices/cpu/events/cache-misses");
        run_busy(rig);
        assert_string_equal(rig_status(rig, "instructions"), "counting");
        assert_unsupported(rig, "l3_misses", "not in the catalog");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_arm_guest_of_kvm_counts_its_stalls_in_cycles),
        cmocka_unit_test(on_one_arm_socket_every_dram_load_is_local),
        cmocka_unit_test(on_two_arm_sockets_the_remote_loads_are_taken_off),
        cmocka_unit_test(local_loads_are_served_while_nothing_is_remote),
        cmocka_unit_test(a_difference_of_events_never_falls),
        cmocka_unit_test(two_arm_sockets_without_the_remote_event_get_no_local_loads),
        cmocka_unit_test(a_kernel_that_would_cut_a_unit_mask_short_is_not_given_it),
        cmocka_unit_test(a_ryzen_is_not_read_by_the_codes_of_an_epycs_channels),
        cmocka_unit_test(an_unknown_arm_core_gets_the_common_events_that_it_advertises),
        cmocka_unit_test(an_unknown_arm_core_without_cache_events_is_taken_for_an_emulator),
        cmocka_unit_test(an_unknown_intel_core_gets_its_last_level_cache),
        cmocka_unit_test(where_the_last_level_is_l2_its_misses_are_not_called_l3_misses),
        cmocka_unit_test(an_unknown_x86_core_that_does_not_advertise_them_gets_no_cache_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
