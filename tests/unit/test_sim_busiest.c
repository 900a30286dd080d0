/* When there is no room for every cgroup, the busiest have series, in either mode. */
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>

#include "tests/support/rig.h"

#define SOFTWARE "signals: [page_faults, context_switches]"

static const char *const modes[] = {"bpf", "perf", NULL};

static const char *path_of(int i, char ret[32]) {
    snprintf(ret, 32, "/s%d.service", i);
    return ret;
}

#define PATH(i) path_of(i, (char[32]){0})

static struct sim_task *spawn(struct sim *sim, const char *path, int cpu, double busy) {
    return sim_spawn(sim, &(struct sim_work){path, cpu, .burst_ns = 5 * NS_PER_MS, .busy = busy});
}

/* Runs until `path` has a series, which must be within 30 s. */
static void await_series(struct rig *rig, const char *path) {
    for (int second = 0; second < 30; second++) {
        rig_run(rig, 1);
        if (rig_has_cgroup(rig, path))
            return;
    }
    fail_msg("%s: %s has no series after 30 s", rig->label, path);
}

/* How often, in so many samples, one of the first `n` cgroups gains or loses its series. */
static unsigned count_changes(struct rig *rig, int n, unsigned samples) {
    unsigned changes = 0;
    for (bool had[64], first = true; samples > 0; samples--, first = false) {
        rig_run(rig, 1);
        for (int i = 0; i < n; i++) {
            bool has = rig_has_cgroup(rig, PATH(i));
            changes += !first && has != had[i];
            had[i] = has;
        }
    }
    return changes;
}

UNIT_TEST(a_busy_service_takes_the_place_of_one_of_1100_cgroups_that_ran_once) {
    RIG("skylakex");
    for (int i = 0; i <= 1100; i++)
        sim_cgroup_create(sim, PATH(i));
    rig_start(rig, SOFTWARE);
    for (int i = 0; i < 1100; i++) {
        struct sim_task *task = sim_spawn(sim, &(struct sim_work){PATH(i)});
        rig_run_for(rig, NS_PER_MS);
        sim_task_exit(sim, task);
    }
    rig_run(rig, 2);
    assert_int_equal(rig_value(rig, "memstall_cgroups_hidden"), 100);
    assert_near(rig_value(rig, "memstall_cgroups_hidden_cpu_seconds_total"), 0.1, 0.011);

    spawn(sim, PATH(1100), 0, 0.02);
    await_series(rig, PATH(1100));
    double faults = rig_cgroup(rig, PATH(1100), "page_faults").total;
    double truth = sim_true_cgroup(sim, PATH(1100), SIM_ALL, SIGNAL_PAGE_FAULTS);
    rig_run(rig, 10);
    assert_near(rig_cgroup(rig, PATH(1100), "page_faults").total - faults,
                sim_true_cgroup(sim, PATH(1100), SIM_ALL, SIGNAL_PAGE_FAULTS) - truth, 0.01);
    assert_int_equal(rig_rows(rig, LEVEL_CGROUP), 1 + 1000);
    assert_int_equal(rig_value(rig, "memstall_cgroups_hidden"), 101);
}

UNIT_TEST(the_series_follow_the_load_and_no_counter_falls) {
    for (const char *const *mode = modes; *mode; mode++) {
        RIG("skylakex");
        sim_cgroup_create(sim, PATH(0));
        sim_cgroup_create(sim, PATH(1));
        rig_start(rig, "{" SOFTWARE ", cgroups: {mode: %s, max_count: 1}}", *mode);
        for (int shift = 0; shift < 3; shift++) {
            struct sim_task *task = sim_spawn(sim, &(struct sim_work){PATH(shift % 2)});
            await_series(rig, PATH(shift % 2));
            assert_int_equal(rig_rows(rig, LEVEL_CGROUP), 2);
            rig_run(rig, 620);
            sim_task_exit(sim, task);
        }
    }
}

UNIT_TEST(cgroups_of_like_load_keep_their_places_and_the_hidden_time_is_the_others) {
    for (const char *const *mode = modes; *mode; mode++) {
        RIG("skylakex");
        for (int i = 0; i < 20; i++)
            spawn(sim, PATH(i), i % 2, 0.03);
        rig_start(rig, "{" SOFTWARE ", cgroups: {mode: %s, max_count: 8}}", *mode);
        rig_run(rig, 30);
        double hidden = -rig_value(rig, "memstall_cgroups_hidden_cpu_seconds_total"), truth = 0;
        for (int i = 0; i < 20; i++)
            truth -= rig_has_cgroup(rig, PATH(i)) ? 0 : sim_true_cgroup_seconds(sim, PATH(i), 0);
        assert_int_equal(count_changes(rig, 20, 300), 0);
        hidden += rig_value(rig, "memstall_cgroups_hidden_cpu_seconds_total");
        for (int i = 0; i < 20; i++)
            truth += rig_has_cgroup(rig, PATH(i)) ? 0 : sim_true_cgroup_seconds(sim, PATH(i), 0);
        assert_int_equal(rig_value(rig, "memstall_cgroups_hidden"), 12);
        assert_near(hidden, truth, 0.01);
    }
}

UNIT_TEST(hidden_time_is_counted_once_across_changes_of_mode) {
    RIG("skylakex");
    for (int i = 0; i < 2; i++)
        sim_spawn(sim, &(struct sim_work){PATH(i), i});
    rig_start(rig, "{" SOFTWARE ", cgroups: {max_count: 1}}");
    for (int i = 0; i < 4; i++) {
        assert_int_equal(
            rig_reload(rig, "{" SOFTWARE ", cgroups: {mode: %s, max_count: 1}}", modes[i % 2]), 0);
        rig_run(rig, 10);
    }
    assert_near(rig_value(rig, "memstall_cgroups_hidden_cpu_seconds_total"), 40, 0.03);
}

UNIT_TEST(two_that_work_by_turns_do_not_keep_swapping) {
    for (const char *const *mode = modes; *mode; mode++) {
        RIG("skylakex");
        sim_cgroup_create(sim, PATH(1));
        struct sim_task *task = sim_spawn(sim, &(struct sim_work){PATH(0)});
        rig_start(rig, "{" SOFTWARE ", cgroups: {mode: %s, max_count: 1}}", *mode);
        unsigned changes = 0;
        for (int minute = 1; minute <= 10; minute++) {
            changes += count_changes(rig, 1, 60);
            sim_task_move(sim, task, PATH(minute % 2), true);
        }
        assert_in_range(changes, 1, 2);
    }
}

UNIT_TEST(removed_cgroups_keep_no_busy_one_out_however_long_they_linger) {
    RIG("skylakex");
    rig_start(rig, "{" SOFTWARE ", cgroups: {max_count: 3, min_age: 0, linger: 1h}}");
    for (int i = 0; i < 12; i++) {
        spawn(sim, PATH(i), 0, 0.01 * (1 + i));
        await_series(rig, PATH(i));
        assert_in_range(rig_rows(rig, LEVEL_CGROUP), 2, 1 + 2 * 3);
        sim_cgroup_remove(sim, PATH(i));
        rig_run(rig, 20);
    }
}

UNIT_TEST(on_128_cpus_mode_perf_counts_the_busiest_and_says_how_many_it_leaves_out) {
    RIG("skylakex", .sockets = 2, .cores = 32, .smt = true);
    for (int i = 0; i < 56; i++)
        spawn(sim, PATH(i), i, 0.02);
    for (int i = 56; i < 58; i++)
        sim_spawn(sim, &(struct sim_work){PATH(i), i});
    rig_start(rig, "{" SOFTWARE ", cgroups: {mode: perf, max_descriptors: 512}}");
    await_series(rig, PATH(56));
    await_series(rig, PATH(57));
    assert_int_equal(count_changes(rig, 58, 5), 0);
    assert_int_equal(rig_rows(rig, LEVEL_CGROUP), 1 + 2);
    assert_int_equal(rig_value(rig, "memstall_cgroups_hidden"), 56);
}

UNIT_TEST(the_default_budget_has_room_for_as_many_cgroups_on_a_large_host) {
    uint64_t folded[2];
    for (int large = 0; large < 2; large++) {
        RIG("skylakex", .sockets = 2, .cores = large ? 32 : 4, .smt = true);
        for (int i = 0; i < 58; i++)
            spawn(sim, PATH(i), i % 16, 0.002);
        rig_start(rig, "cgroups: {mode: perf}");
        collector_sample(rig->collector);
        rig_emit(rig);
        folded[large] = rig_value(rig, "memstall_cgroups_folded");
    }
    assert_int_equal(folded[1], folded[0]);
    assert_in_range(58 - folded[1], 12, 57);
}

static void write_cpuacct(struct sim *sim, const char *path) {
    char file[96], ns[32];
    snprintf(file, sizeof(file), "/sys/fs/cgroup/cpu,cpuacct%s/cpuacct.usage", path);
    snprintf(ns, sizeof(ns), "%.0f\n", sim_true_cgroup_seconds(sim, path, SIM_ALL) * 1e9);
    sim_write_file(sim, file, ns);
}

UNIT_TEST(on_cgroup_v1_mode_perf_asks_cpuacct_who_is_busy) {
    RIG("skylakex", .cgroups = SIM_CGROUP_V1);
    sim_write_file(sim, "/proc/self/mountinfo",
                   "36 35 0:31 / /sys/fs/cgroup/perf_event rw - cgroup cgroup rw,perf_event\n"
                   "37 35 0:32 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n");
    sim_write_file(sim, "/sys/fs/cgroup/cpu,cpuacct/tasks", "");
    for (int i = 0; i < 3; i++)
        spawn(sim, PATH(i), 0, i == 1 ? 0.5 : 0.05);
    rig_start(rig, "{" SOFTWARE ", cgroups: {mode: perf, max_count: 1}}");
    for (int second = 0; second < 10; second++) {
        for (int i = 0; i < 3; i++)
            write_cpuacct(sim, PATH(i));
        rig_run(rig, 1);
    }
    assert_true(rig_has_cgroup(rig, PATH(1)));
}

UNIT_TEST(with_no_cpu_time_to_go_by_a_cgroup_with_tasks_displaces_one_without) {
    RIG("skylakex", .cgroups = SIM_CGROUP_V1);
    struct sim_task *task = spawn(sim, PATH(0), 0, 0.01);
    sim_cgroup_create(sim, PATH(1));
    rig_start(rig, "{" SOFTWARE ", cgroups: {mode: perf, max_count: 1}}");
    await_series(rig, PATH(0));
    sim_task_move(sim, task, PATH(1), true);
    await_series(rig, PATH(1));
}

UNIT_TEST(a_cgroup_that_mode_perf_does_not_count_has_no_flat_series) {
    RIG("skylakex");
    spawn(sim, "/a", 0, 0.1);
    spawn(sim, "/a/b", 1, 0.1);
    rig_start(rig, SOFTWARE);
    rig_run(rig, 2);
    assert_int_equal(rig_reload(rig, "{" SOFTWARE ", cgroups: {mode: perf}}"), 0);
    rig_run(rig, 2);
    assert_false(rig_has_cgroup(rig, "/a"));
    assert_int_equal(rig_value(rig, "memstall_cgroups_hidden"), 0);
    assert_int_equal(rig_reload(rig, SOFTWARE), 0);
    rig_run(rig, 1);
    assert_true(rig_has_cgroup(rig, "/a"));
}

UNIT_TEST(mode_perf_marks_context_switches_as_approximate) {
    for (const char *const *mode = modes; *mode; mode++) {
        RIG("skylakex");
        rig_start(rig,
                  "{" SOFTWARE ", cgroups: {mode: %s}, "
                  "custom_signals: [{name: cs, event: context-switches}]}",
                  *mode);
        rig_run(rig, 1);
        bool is_mode_perf = strcmp(*mode, "perf") == 0;
        assert_int_equal(rig_report(rig, "", "page_faults").fidelity, FIDELITY_DIRECT);
        for (int custom = 0; custom < 2; custom++) {
            struct signal_report report =
                rig_report(rig, "", custom ? "custom_cs" : "context_switches");
            assert_int_equal(report.fidelity == FIDELITY_APPROXIMATE, is_mode_perf);
            assert_int_equal(strstr(report.note, "switches away") != NULL, is_mode_perf);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_busy_service_takes_the_place_of_one_of_1100_cgroups_that_ran_once),
        cmocka_unit_test(the_series_follow_the_load_and_no_counter_falls),
        cmocka_unit_test(cgroups_of_like_load_keep_their_places_and_the_hidden_time_is_the_others),
        cmocka_unit_test(hidden_time_is_counted_once_across_changes_of_mode),
        cmocka_unit_test(two_that_work_by_turns_do_not_keep_swapping),
        cmocka_unit_test(removed_cgroups_keep_no_busy_one_out_however_long_they_linger),
        cmocka_unit_test(on_128_cpus_mode_perf_counts_the_busiest_and_says_how_many_it_leaves_out),
        cmocka_unit_test(the_default_budget_has_room_for_as_many_cgroups_on_a_large_host),
        cmocka_unit_test(on_cgroup_v1_mode_perf_asks_cpuacct_who_is_busy),
        cmocka_unit_test(with_no_cpu_time_to_go_by_a_cgroup_with_tasks_displaces_one_without),
        cmocka_unit_test(a_cgroup_that_mode_perf_does_not_count_has_no_flat_series),
        cmocka_unit_test(mode_perf_marks_context_switches_as_approximate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
