/* A service whose cgroup is made and removed faster than the sampler looks. */
#include "tests/support/unit.h"

#include <stdio.h>

#include "collector/kernel/bpf/cgroup_abi.h"
#include "tests/support/rig.h"

#define SERVICE "/system.slice/db.service"
#define CONFIG "{signals: [page_faults], cgroups: {mode: %s}}"

static void start_service(struct rig *rig, const char *path, const char *mode) {
    sim_spawn(rig->sim, &(struct sim_work){path});
    rig_start(rig, CONFIG, mode);
    rig_run(rig, 2);
    rig_run_for(rig, 100 * NS_PER_MS);
    sim_cgroup_remove(rig->sim, SERVICE);
}

static void live_once(struct rig *rig, const char *path, unsigned up_ms, unsigned period_ms) {
    sim_spawn(rig->sim, &(struct sim_work){path});
    rig_run_for(rig, up_ms * NS_PER_MS);
    sim_cgroup_remove(rig->sim, SERVICE);
    rig_run_for(rig, (period_ms - up_ms) * NS_PER_MS);
}

static void assert_has_all_work(struct rig *rig, const char *path, const char *below) {
    double faults = sim_true_cgroup(rig->sim, path, SIM_ALL, SIGNAL_PAGE_FAULTS) +
                    sim_true_cgroup(rig->sim, below, SIM_ALL, SIGNAL_PAGE_FAULTS);
    rig_run(rig, 1);
    assert_near(rig_cgroup(rig, path, "page_faults").total, faults, 1e-3);
}

/* With a period of 1 s, no sample ever finds it, for longer than a series lingers. */
UNIT_TEST(a_crash_loop_keeps_all_its_work) {
    static const unsigned periods_ms[] = {1750, 1000, 250};
    for (size_t i = 0; i < 2 * ARRAY_SIZE(periods_ms); i++) {
        RIG("skylakex", .cgroups = i % 2 ? SIM_CGROUP_V1 : SIM_CGROUP_V2);
        start_service(rig, SERVICE, "bpf");
        for (int life = 0; life < 100; life++)
            live_once(rig, SERVICE, 200, periods_ms[i / 2]);
        assert_has_all_work(rig, SERVICE, "");
        assert_int_equal(rig_rows(rig, LEVEL_CGROUP), 2);
        rig_assert_balance(rig, 0);
    }
}

UNIT_TEST(its_children_work_for_their_own_series_or_else_for_the_services) {
    static const char deep[] = SERVICE "/1/2/3/4/5/6/7/8";
    RIG("skylakex");
    sim_spawn(sim, &(struct sim_work){SERVICE "/worker", 1});
    start_service(rig, SERVICE, "bpf");
    for (int life = 0; life < 20; life++) {
        sim_spawn(sim, &(struct sim_work){SERVICE "/worker", 1});
        live_once(rig, deep, 200, 1750);
    }
    assert_has_all_work(rig, SERVICE, deep);
    assert_has_all_work(rig, SERVICE "/worker", "");
}

UNIT_TEST(a_service_that_a_reload_has_excluded_is_not_kept_by_its_crash_loop) {
    RIG("skylakex");
    start_service(rig, SERVICE, "bpf");
    assert_int_equal(rig_reload(rig, "cgroups: {exclude: " SERVICE ", linger: 5s}"), 0);
    for (int life = 0; life < 8; life++)
        live_once(rig, SERVICE, 200, 1000);
    rig_run(rig, 1);
    assert_false(rig_has_cgroup(rig, SERVICE));
}

UNIT_TEST(a_life_that_a_full_queue_has_dropped_withholds_the_series) {
    RIG("skylakex");
    start_service(rig, SERVICE, "bpf");
    live_once(rig, SERVICE, 200, 300);
    for (int i = 0; i < MKDIR_QUEUE_LENGTH; i++) {
        sim_cgroup_create(sim, "/brief");
        sim_cgroup_remove(sim, "/brief");
    }
    rig_run(rig, 1);
    assert_false(rig_has_cgroup(rig, SERVICE));
}

UNIT_TEST(mode_perf_estimates_the_start_of_a_restarted_service_and_lowers_its_coverage) {
    RIG("skylakex");
    start_service(rig, SERVICE, "perf");
    for (int life = 0; life < 10; life++)
        live_once(rig, SERVICE, 1500, 2000);
    assert_has_all_work(rig, SERVICE, "");
    double seconds = sim_true_cgroup_seconds(sim, SERVICE, SIM_ALL);
    assert_near(rig_cgroup_seconds(rig, SERVICE), seconds, 1e-3);
    assert_near(rig_cgroup(rig, SERVICE, "page_faults").counted_seconds, seconds - 10 * 0.9, 0.01);
}

UNIT_TEST(restarts_while_another_mode_was_in_use_are_not_made_up_in_mode_perf) {
    for (int was_off = 0; was_off < 2; was_off++) {
        RIG("skylakex");
        start_service(rig, SERVICE, "bpf");
        assert_int_equal(rig_reload(rig, CONFIG, was_off ? "off" : "bpf"), 0);
        live_once(rig, SERVICE, 200, 300);
        sim_spawn(sim, &(struct sim_work){SERVICE});
        rig_run_for(rig, (was_off ? 20000 : 300) * NS_PER_MS);
        assert_int_equal(rig_reload(rig, CONFIG, "perf"), 0);
        rig_mark(rig);
        rig_run(rig, 5);
        assert_true(rig_has_cgroup(rig, SERVICE));
        rig_assert_truth(rig, 1e-3);
    }
}

UNIT_TEST(mode_perf_serves_no_series_that_has_missed_whole_lives) {
    for (int nested = 0; nested < 2; nested++) {
        RIG("skylakex");
        const char *path = nested ? SERVICE "/worker" : SERVICE;
        start_service(rig, path, "perf");
        for (int life = 0; life < 50; life++) {
            live_once(rig, path, 200, 1750);
            rig_emit(rig);
            assert_false(rig_has_cgroup(rig, path));
        }
        sim_spawn(sim, &(struct sim_work){path});
        rig_run(rig, 62);
        rig_mark(rig);
        rig_run(rig, 5);
        assert_true(rig_has_cgroup(rig, path));
        rig_assert_truth(rig, 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_loop_keeps_all_its_work),
        cmocka_unit_test(its_children_work_for_their_own_series_or_else_for_the_services),
        cmocka_unit_test(a_service_that_a_reload_has_excluded_is_not_kept_by_its_crash_loop),
        cmocka_unit_test(a_life_that_a_full_queue_has_dropped_withholds_the_series),
        cmocka_unit_test(
            mode_perf_estimates_the_start_of_a_restarted_service_and_lowers_its_coverage),
        cmocka_unit_test(restarts_while_another_mode_was_in_use_are_not_made_up_in_mode_perf),
        cmocka_unit_test(mode_perf_serves_no_series_that_has_missed_whole_lives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
