/* Whose work it was: moves, exits, brief cgroups, a full map, and scale. */
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>

#include "tests/support/rig.h"

static void spawn_services(struct sim *sim, int n, double busy) {
    for (int i = 0; i < n; i++) {
        char path[64];
        snprintf(path, sizeof(path), "/system.slice/s%d.service", i);
        sim_spawn(sim, &(struct sim_work){path,
                                          i % sim_cpu_count(sim),
                                          {.l3_mpki = 1 + i % 7},
                                          .burst_ns = NS_PER_MS,
                                          .busy = busy});
    }
}

UNIT_TEST(a_running_task_that_is_moved_is_charged_on_both_sides) {
    for (int by_itself = 0; by_itself < 2; by_itself++) {
        RIG("skylakex");
        struct sim_task *task = sim_spawn(sim, &(struct sim_work){"/from"});
        sim_cgroup_create(sim, "/to");
        rig_start(rig, "signals: [minimal]");
        for (int i = 0; i < 7; i++) {
            rig_run_for(rig, 370 * NS_PER_MS);
            sim_task_move(sim, task, i % 2 ? "/from" : "/to", by_itself);
            rig_run(rig, 1);
        }
        assert_true(rig_cgroup(rig, "/to", "cycles").total > 0);
        rig_assert_truth(rig, 1e-3);
        rig_assert_balance(rig, 0);
    }
}

UNIT_TEST(every_stay_counts_when_other_cpus_move_a_task_several_times_in_one_run) {
    static const char *const routes[][HOOK_MOVES_KEPT] = {
        {"/b", "/a"}, {"/b", "/c", "/a"}, {"/b", "/a", "/c", "/a"}, {"/b", "/b", "/c", "/a"}};
    for (size_t r = 0; r < ARRAY_SIZE(routes); r++) {
        RIG("skylakex");
        struct sim_task *task = sim_spawn(sim, &(struct sim_work){"/a"});
        rig_start(rig, "{signals: [minimal], cgroups: {min_age: 0s}}");
        for (int lap = 0; lap < 3; lap++) {
            for (size_t i = 0; i < HOOK_MOVES_KEPT && routes[r][i]; i++) {
                rig_run_for(rig, (50 + 40 * i) * NS_PER_MS);
                sim_task_move(sim, task, routes[r][i], false);
            }
            rig_run(rig, 1);
        }
        assert_true(rig_cgroup_seconds(rig, "/b") > 0.26);
        rig_assert_truth(rig, 1e-3);
        rig_assert_balance(rig, 0);
    }
}

UNIT_TEST(a_stay_in_a_cgroup_that_is_gone_by_the_end_of_the_run_shows_in_its_parent) {
    RIG("skylakex");
    struct sim_task *task = sim_spawn(sim, &(struct sim_work){"/a"});
    sim_cgroup_create(sim, "/batch");
    rig_start(rig, "signals: [minimal]");
    rig_run(rig, 1);
    sim_task_move(sim, task, "/batch/job", false);
    rig_run_for(rig, 300 * NS_PER_MS);
    sim_task_move(sim, task, "/a", false);
    sim_cgroup_remove(sim, "/batch/job");
    rig_run(rig, 1);
    assert_near(rig_cgroup_seconds(rig, "/batch"), 0.3, 1e-6);
}

UNIT_TEST(a_move_whose_record_is_only_partly_visible_takes_no_earlier_work_along) {
    RIG("skylakex");
    struct sim_task *task = sim_spawn(sim, &(struct sim_work){"/a"});
    sim_cgroup_create(sim, "/b");
    rig_start(rig, "signals: [minimal]");
    rig_run_for(rig, 100 * NS_PER_MS);
    for (int i = 0; i < HOOK_MOVES_KEPT; i++)
        sim_task_move(sim, task, "/a", false);
    rig_run_for(rig, 900 * NS_PER_MS - 100);
    sim_faults(sim)->tears_moves = true;
    sim_task_move(sim, task, "/b", false);
    rig_run(rig, 2);
    assert_near(rig_cgroup_seconds(rig, "/a"), 1, 1e-6);
    assert_near(rig_cgroup_seconds(rig, "/b"), 1, 1e-6);
}

UNIT_TEST(the_moves_of_other_tasks_leave_a_run_whole) {
    RIG("skylakex");
    sim_spawn(sim, &(struct sim_work){"/a", 0});
    struct sim_task *others[HOOK_MOVE_SLOTS]; /* so one of them shares its slot */
    for (size_t i = 0; i < ARRAY_SIZE(others); i++)
        others[i] = sim_spawn(sim, &(struct sim_work){"/b", 1});
    sim_cgroup_create(sim, "/c");
    rig_start(rig, "signals: [minimal]");
    rig_run(rig, 1);
    rig_mark(rig);
    rig_run_for(rig, 300 * NS_PER_MS);
    for (size_t i = 0; i < ARRAY_SIZE(others); i++)
        sim_task_move(sim, others[i], "/c", false);
    rig_run(rig, 1);
    assert_near(rig_cgroup(rig, "/a", "cycles").counted_seconds, 2, 1e-6);
    rig_assert_truth(rig, 1e-3);
}

UNIT_TEST(work_before_a_move_is_not_the_new_cgroups_even_if_nobody_saw_the_task_arrive) {
    for (int by_itself = 0; by_itself < 2; by_itself++) {
        RIG("skylakex", .cores = 1);
        sim_cgroup_create(sim, "/to");
        rig_start(rig, "signals: [minimal]");
        rig_run_for(rig, 100 * NS_PER_MS);
        sim_faults(sim)->unreported_switch = 1;
        struct sim_task *task = sim_spawn(sim, &(struct sim_work){"/from"});
        rig_run_for(rig, 600 * NS_PER_MS);
        sim_task_move(sim, task, "/to", by_itself);
        rig_run(rig, 1);
        assert_near(rig_cgroup_seconds(rig, "/to"), 0.3, 1e-6);
        assert_near(rig_cgroup_seconds(rig, "/"), 0.6, 1e-6);
        rig_assert_balance(rig, 0);
    }
}

UNIT_TEST(a_switch_that_the_kernel_does_not_report_costs_only_coverage) {
    RIG("skylakex", .cores = 1);
    sim_faults(sim)->unreported_switch = 10;
    sim_spawn(sim, &(struct sim_work){"/a", 0, {0.7, 20}});
    sim_spawn(sim, &(struct sim_work){"/b", 0, {2, 1}});
    rig_start(rig, "signals: [minimal]");
    rig_run(rig, 3); /* to learn their rates */
    rig_mark(rig);
    rig_run(rig, 7);
    assert_true(rig_cgroup(rig, "/a", "cycles").counted_seconds +
                    rig_cgroup(rig, "/b", "cycles").counted_seconds <
                9.5);
    rig_assert_truth(rig, 1e-3);
    rig_assert_balance(rig, 0);
}

UNIT_TEST(idle_time_is_nobodys_cpu_time) {
    RIG("skylakex");
    sim_spawn(sim, &(struct sim_work){"/", .burst_ns = NS_PER_MS, .busy = 0.1});
    rig_start(rig, "signals: [minimal]");
    rig_run(rig, 10);
    assert_near(rig_cgroup_seconds(rig, "/"), 1, 0.1);
    rig_assert_truth(rig, 1e-6);
    rig_assert_balance(rig, 0);
}

UNIT_TEST(cgroups_that_live_for_a_millisecond_show_in_their_parent) {
    RIG("skylakex", .smt = true);
    sim_cgroup_create(sim, "/batch");
    rig_start(rig, "{}");
    for (int i = 0; i < 3000; i++) {
        char path[32];
        snprintf(path, sizeof(path), "/batch/job%d", i);
        sim_spawn(sim, &(struct sim_work){path});
        rig_run_for(rig, NS_PER_MS);
        sim_cgroup_remove(sim, path);
        rig_run_for(rig, NS_PER_MS);
    }
    rig_run(rig, 2);
    assert_int_equal(rig_rows(rig, LEVEL_CGROUP), 2);
    assert_near(rig_cgroup_seconds(rig, "/batch"), 3, 1e-6);
    assert_near(rig_cgroup(rig, "/batch", "l3_misses").total,
                sim_true_cpu(sim, 0, SIGNAL_L3_MISSES), 1e-3);
    rig_assert_balance(rig, 0);
}

UNIT_TEST(a_path_that_is_made_again_stays_one_series) {
    RIG("skylakex", .smt = true);
    sim_spawn(sim, &(struct sim_work){"/system.slice/db.service"});
    rig_start(rig, "{}");
    for (int life = 0; life < 5; life++) {
        rig_run_for(rig, 1700 * NS_PER_MS);
        sim_cgroup_remove(sim, "/system.slice/db.service");
        rig_run_for(rig, life * 600 * NS_PER_MS);
        sim_spawn(sim, &(struct sim_work){"/system.slice/db.service"});
    }
    rig_run(rig, 5);
    assert_int_equal(rig_rows(rig, LEVEL_CGROUP), 2);
    rig_assert_truth(rig, 1e-3);
}

UNIT_TEST(a_full_map_loses_no_work) {
    RIG("skylakex");
    sim_faults(sim)->max_entries = 5;
    spawn_services(sim, 40, 0.02);
    rig_start(rig, "signals: [minimal]");
    rig_run(rig, 10);
    assert_true(rig_value(rig, "memstall_attribution_overflow_seconds_total") > 1);
    rig_assert_balance(rig, 0);
    double seconds = 0;
    for (size_t i = 0; i < rig_rows(rig, LEVEL_CGROUP); i++)
        seconds += level_seconds(rig->metrics, LEVEL_CGROUP, (int)i);
    assert_near(seconds * 2.6e9, sim_true_cpu(sim, SIM_ALL, SIGNAL_CYCLES), 1e-4);
    for (int cpu = 0; cpu < 2; cpu++)
        assert_near(rig_cpu(rig, cpu, "cycles").total, sim_true_cpu(sim, cpu, SIGNAL_CYCLES), 1e-6);
}

static unsigned descriptors_for(int cgroups, const char *mode) {
    RIG("skylakex");
    spawn_services(sim, cgroups, 0.5 / cgroups);
    rig_start(rig, "cgroups: {mode: %s, max_descriptors: 600}", mode);
    rig_run(rig, 3);
    rig_assert_balance(rig, strcmp(mode, "bpf") == 0 ? 0 : 0.05);
    if (strcmp(mode, "perf") == 0 && cgroups > 600)
        assert_in_range(rig_value(rig, "memstall_cgroups_folded"), cgroups - 600 / 20, cgroups - 1);
    return sim_open_descriptors(sim);
}

UNIT_TEST(descriptors_do_not_grow_with_cgroups) {
    unsigned few = descriptors_for(10, "bpf");
    assert_int_equal(descriptors_for(1000, "bpf"), few);
    assert_in_range(descriptors_for(1000, "perf"), few + 1, few + 600);
}

UNIT_TEST(cgroups_add_up_to_cpus_on_256_cpus_with_2000_cgroups) {
    RIG("sapphirerapids", .sockets = 2, .cores = 64, .smt = true);
    spawn_services(sim, 2000, 0.03);
    rig_start(rig, "{signals: [full], cgroups: {max_count: 2100}}");
    rig_run(rig, 2);
    assert_int_equal(rig_rows(rig, LEVEL_CPU), 256);
    assert_int_equal(rig_rows(rig, LEVEL_CGROUP), 2001);
    assert_true(rig_value(rig, "memstall_attribution_overflow_seconds_total") == 0);
    rig_assert_balance(rig, 0);
    assert_near(rig_cgroup(rig, "/system.slice/s1999.service", "instructions").total,
                sim_true_cgroup(sim, "/system.slice/s1999.service", SIM_ALL, SIGNAL_INSTRUCTIONS),
                1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_running_task_that_is_moved_is_charged_on_both_sides),
        cmocka_unit_test(every_stay_counts_when_other_cpus_move_a_task_several_times_in_one_run),
        cmocka_unit_test(a_stay_in_a_cgroup_that_is_gone_by_the_end_of_the_run_shows_in_its_parent),
        cmocka_unit_test(a_move_whose_record_is_only_partly_visible_takes_no_earlier_work_along),
        cmocka_unit_test(the_moves_of_other_tasks_leave_a_run_whole),
        cmocka_unit_test(
            work_before_a_move_is_not_the_new_cgroups_even_if_nobody_saw_the_task_arrive),
        cmocka_unit_test(a_switch_that_the_kernel_does_not_report_costs_only_coverage),
        cmocka_unit_test(idle_time_is_nobodys_cpu_time),
        cmocka_unit_test(cgroups_that_live_for_a_millisecond_show_in_their_parent),
        cmocka_unit_test(a_path_that_is_made_again_stays_one_series),
        cmocka_unit_test(a_full_map_loses_no_work),
        cmocka_unit_test(descriptors_do_not_grow_with_cgroups),
        cmocka_unit_test(cgroups_add_up_to_cpus_on_256_cpus_with_2000_cgroups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
