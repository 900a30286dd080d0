/* Counting on a host that runs virtual machines. */
#include "tests/support/unit.h"

#include <string.h>

#include "tests/support/planned.h"
#include "tests/support/rig.h"

static void spawn_vm_and_neighbour(struct sim *sim) {
    sim_spawn(sim, &(struct sim_work){"/a", 0, .guest_share = 0.9});
    sim_spawn(sim, &(struct sim_work){"/b", 1});
}

UNIT_TEST(a_virtual_machines_work_is_counted_even_if_kvm_is_loaded_late) {
    for (const char *const *mode = rig_modes; *mode; mode++) {
        RIG("sapphirerapids");
        rig_start(rig, "cgroups: {mode: %s}", *mode);
        rig_run(rig, 1);
        sim_load_kvm(sim, false);
        rig_run(rig, 1);
        spawn_vm_and_neighbour(sim);
        rig_run(rig, 15);
        assert_near(rig_cpu(rig, 0, "cycles").total, sim_true_cpu(sim, 0, SIGNAL_CYCLES), 0.01);
    }
}

static void assert_only_the_vm_is_withheld(struct rig *rig) {
    spawn_vm_and_neighbour(rig->sim);
    rig_run(rig, 1);
    uint64_t opens = sim_cpu_stats(rig->sim, 0).opens;
    for (int sample = 0; sample < 5; sample++) {
        assert_true(isnan(rig_cgroup(rig, "/a", "cycles").total));
        assert_true(isnan(rig_cpu(rig, 0, "l3_misses").total));
        rig_run(rig, 1);
    }
    assert_says(rig_report(rig, "", "cycles").reason, "mediated");
    assert_int_equal(sim_cpu_stats(rig->sim, 0).opens, opens);
    assert_true(rig_cgroup(rig, "/a", "page_faults").total > 0);
    assert_near(rig_cgroup(rig, "/b", "l3_misses").total,
                sim_true_cgroup(rig->sim, "/b", SIM_ALL, SIGNAL_L3_MISSES), 0.01);
}

UNIT_TEST(a_vm_with_a_mediated_pmu_can_start_whenever_kvm_was_loaded) {
    static const char *const models[] = {"sapphirerapids", "amdzen4"};
    for (int variant = 0; variant < 4; variant++) {
        RIG(models[variant % 2]);
        if (variant < 2)
            sim_load_kvm(sim, true);
        rig_start(rig, "cgroups: {min_age: 0s}");
        rig_run(rig, 2);
        sim_load_kvm(sim, true);
        assert_int_equal(sim_start_vm(sim), 0);
        assert_only_the_vm_is_withheld(rig);
    }
}

UNIT_TEST(a_mediated_pmu_that_no_file_shows_is_learnt_from_the_refusal) {
    RIG("sapphirerapids");
    sim_load_kvm(sim, true);
    sim_remove_file(sim, "/sys/module");
    assert_int_equal(sim_start_vm(sim), 0);
    rig_start(rig, "cgroups: {min_age: 0s}");
    assert_only_the_vm_is_withheld(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_virtual_machines_work_is_counted_even_if_kvm_is_loaded_late),
        cmocka_unit_test(a_vm_with_a_mediated_pmu_can_start_whenever_kvm_was_loaded),
        cmocka_unit_test(a_mediated_pmu_that_no_file_shows_is_learnt_from_the_refusal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
