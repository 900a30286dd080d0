/* The two neighbour series, against the simulator's truth. */
#include "tests/support/unit.h"

#include <stdio.h>

#include "tests/support/rig.h"

#define FILLS "memstall_cgroup_neighbour_fills_total"
#define SHARE "memstall_cgroup_neighbour_share"
#define CONFIG "{signals: [cycles, instructions, l2_misses, l2_fills], cgroups: {mode: %s}}"

static const char *const modes[] = {"bpf", "perf", NULL};

/* The value in the first row that has these labels; NULL matches any. */
static double find(const struct rig *rig, const char *family, const char *cgroup, const char *label,
                   const char *value) {
    struct metric_block block = metrics_find_block(rig->metrics, family);
    for (size_t row = 0; row < block.n_rows; row++)
        if (strcmp(block_label(&block, row, "cgroup"), cgroup) == 0 &&
            (!label || strcmp(block_label(&block, row, label), value) == 0))
            return block_value(&block, row, 0);
    return NAN;
}

#define fills(cgroup) find(rig, FILLS, cgroup, NULL, NULL)
#define share(cgroup, neighbour) find(rig, SHARE, cgroup, "neighbour", neighbour)
#define true_fills(cgroup) sim_true_cgroup(sim, cgroup, SIM_ALL, SIGNAL_L2_FILLS)
#define row_count(family) (metrics_find_block(rig->metrics, family).n_rows)

/* It makes `lines` fills in a thousand instructions, and one of them is a miss. */
static struct sim_work work(const char *cgroup, int cpu, double lines) {
    return (struct sim_work){
        cgroup, cpu, {.l3_mpki = 0.5, .l2_mpki = 1, .prefetch_pki = lines - 1}};
}

static struct sim_task *spawn(struct sim *sim, const char *cgroup, int cpu, double lines) {
    const struct sim_work w = work(cgroup, cpu, lines);
    return sim_spawn(sim, &w);
}

UNIT_TEST(neighbours_are_those_in_the_same_cache_prefetches_included) {
    for (const char *const *mode = modes; *mode; mode++) {
        RIG("skylakex", .sockets = 2, .cores = 8, .caches = 2);
        spawn(sim, "/victim", 0, 30);
        spawn(sim, "/hog", 1, 60);
        spawn(sim, "/small", 2, 15);
        spawn(sim, "/tiny", 3, 5);
        spawn(sim, "/other-cache", 4, 200);
        spawn(sim, "/other-socket", 8, 200);
        rig_start(rig, CONFIG, *mode);
        rig_run(rig, 5);
        assert_near(fills("/victim"),
                    true_fills("/hog") + true_fills("/small") + true_fills("/tiny"), 0.01);
        assert_near(share("/victim", "/hog"), 60.0 / 80, 0.01);
        assert_near(share("/victim", "/small"), 15.0 / 80, 0.01);
        assert_true(isnan(share("/victim", "/tiny")) && isnan(share("/victim", "/other-cache")));
        assert_true(fills("/other-cache") < true_fills("/other-cache") / 100);
        assert_true(isnan(find(rig, SHARE, "/other-socket", NULL, NULL)));
    }
}

UNIT_TEST(caches_are_weighted_by_the_time_in_each) {
    for (const char *const *mode = modes; *mode; mode++) {
        RIG("amdzen4", .cores = 8);
        for (int cpu = 0; cpu < 3; cpu++)
            spawn(sim, "/victim", cpu, 10);
        spawn(sim, "/victim", 4, 10);
        spawn(sim, "/near", 3, 40);
        spawn(sim, "/far", 5, 80);
        rig_start(rig, CONFIG, *mode);
        rig_run(rig, 5);
        assert_near(fills("/victim"), 0.75 * true_fills("/near") + 0.25 * true_fills("/far"), 0.02);
        assert_near(share("/victim", "/near"), 0.6, 0.02);
        assert_near(share("/victim", "/far"), 0.4, 0.02);
        assert_near(fills("/near"), 0.75 * true_fills("/victim"), 0.02);
    }
}

/* The two core types tell, by the truth alone, how long the victim was in each cache. */
UNIT_TEST(a_cgroup_that_migrates_meets_a_hog_only_while_it_is_in_its_cache) {
    for (const char *const *mode = modes; *mode; mode++) {
        RIG("alderlake-p", .cores = 8, .caches = 2);
        struct sim_work victim = work("/victim", 1, 10);
        victim.migration_ns = 200 * NS_PER_MS;
        sim_spawn(sim, &victim);
        spawn(sim, "/hog", 0, 80);
        rig_start(rig, CONFIG, *mode);
        double expected = 0, hog = 0, seconds = 0;
        for (int second = 0; second < 20; second++) {
            rig_run(rig, 1);
            expected +=
                sim_true_cgroup_seconds(sim, "/victim", 0) > seconds ? true_fills("/hog") - hog : 0;
            hog = true_fills("/hog");
            seconds = sim_true_cgroup_seconds(sim, "/victim", 0);
        }
        assert_near(find(rig, FILLS, "/victim", "microarch", "alderlake-p"), expected, 0.03);
        assert_true(find(rig, FILLS, "/victim", "microarch", "alderlake-e") < expected / 100);
    }
}

UNIT_TEST(a_hog_that_migrates_counts_for_each_cache_while_it_is_there) {
    for (const char *const *mode = modes; *mode; mode++) {
        RIG("skylakex", .sockets = 2, .cores = 4);
        struct sim_work hog = work("/hog", 1, 80);
        hog.migration_ns = 200 * NS_PER_MS;
        sim_spawn(sim, &hog);
        spawn(sim, "/left", 0, 5);
        spawn(sim, "/right", 4, 5);
        rig_start(rig, CONFIG, *mode);
        rig_run(rig, 15);
        assert_near(fills("/left"), sim_true_cache(sim, 0, SIGNAL_L2_FILLS) - true_fills("/left"),
                    0.03);
        assert_near(fills("/right"), sim_true_cache(sim, 1, SIGNAL_L2_FILLS) - true_fills("/right"),
                    0.03);
    }
}

UNIT_TEST(the_core_types_of_a_hybrid_share_their_cache) {
    for (const char *const *mode = modes; *mode; mode++) {
        RIG("alderlake-p", .cores = 4);
        spawn(sim, "/big", 0, 1);
        spawn(sim, "/little", 3, 1);
        rig_start(rig, CONFIG, *mode);
        rig_run(rig, 5);
        assert_near(find(rig, FILLS, "/big", "microarch", "alderlake-p"), true_fills("/little"),
                    0.02);
        assert_near(find(rig, FILLS, "/little", "microarch", "alderlake-e"), true_fills("/big"),
                    0.02);
    }
}

UNIT_TEST(the_cgroups_of_one_workload_are_one_neighbour_and_not_each_others) {
    for (const char *const *mode = modes; *mode; mode++) {
        RIG("skylakex", .cores = 4);
        spawn(sim, "/web/1", 0, 20);
        spawn(sim, "/web/2", 1, 20);
        spawn(sim, "/db", 2, 10);
        spawn(sim, "/", 3, 10);
        rig_start(
            rig,
            "{signals: [l2_fills], cgroups: {mode: %s, workloads: [{match: ^/web/, name: web}]}}",
            *mode);
        rig_run(rig, 5);
        assert_near(fills("/web/1"), true_fills("/db") + true_fills("/"), 0.02);
        assert_near(share("/db", "web"), 0.8, 0.02);
        assert_near(share("/db", "/"), 0.2, 0.05);
        assert_near(share("/", "/db"), 0.2, 0.05);
    }
}

UNIT_TEST(rotating_groups_and_bursts_give_the_same_total) {
    for (const char *const *mode = modes; *mode; mode++) {
        RIG("skylakex", .cores = 2, .smt = true, .watchdog = true);
        struct sim_work hog = work("/hog", 1, 50);
        hog.burst_ns = 2 * NS_PER_MS;
        hog.busy = 0.4;
        sim_spawn(sim, &hog);
        spawn(sim, "/victim", 0, 20);
        rig_start(rig, "cgroups: {mode: %s}", *mode);
        rig_run(rig, 20);
        assert_near(fills("/victim"), true_fills("/hog"), 0.05);
    }
}

UNIT_TEST(l2_misses_stand_in_for_fills) {
    RIG("skylakex");
    spawn(sim, "/victim", 0, 10);
    spawn(sim, "/hog", 1, 50);
    rig_start(rig, "signals: [l2_misses]");
    rig_run(rig, 3);
    assert_near(fills("/victim"), sim_true_cgroup(sim, "/hog", SIM_ALL, SIGNAL_L2_MISSES), 0.01);
}

UNIT_TEST(there_is_no_series_without_a_signal_or_cgroups) {
    static const char *const configs[] = {"signals: [l3_misses]", "cgroups: {mode: off}"};
    for (size_t i = 0; i < ARRAY_SIZE(configs); i++) {
        RIG("skylakex");
        rig_keep_busy(rig);
        rig_start(rig, "%s", configs[i]);
        rig_run(rig, 3);
        assert_int_equal(row_count(FILLS) + row_count(SHARE), 0);
    }
}

UNIT_TEST(there_is_no_series_where_the_cache_is_unknown) {
    RIG("skylakex", .sockets = 2);
    sim_remove_file(sim, "/sys/devices/system/cpu/cpu2/cache");
    sim_remove_file(sim, "/sys/devices/system/cpu/cpu3/cache");
    spawn(sim, "/known", 0, 10);
    spawn(sim, "/unknown", 2, 10);
    spawn(sim, "/unknown-too", 3, 10);
    rig_start(rig, CONFIG, "bpf");
    rig_run(rig, 3);
    assert_true(fills("/known") >= 0);
    assert_true(isnan(fills("/unknown")));
    assert_int_equal(row_count(SHARE), 0);
}

UNIT_TEST(the_series_are_absent_in_a_pause_and_then_show_no_dip) {
    RIG("skylakex");
    spawn(sim, "/victim", 0, 10);
    spawn(sim, "/hog", 1, 50);
    rig_start(rig, CONFIG, "bpf");
    rig_run(rig, 3);
    collector_pause(rig->collector, true);
    rig_run(rig, 5);
    assert_int_equal(row_count(FILLS) + row_count(SHARE), 0);
    collector_pause(rig->collector, false);
    rig_run(rig, 3);
    assert_near(fills("/victim"), true_fills("/hog"), 0.01);
}

UNIT_TEST(a_starved_cpu_withdraws_only_its_own_cache) {
    RIG("skylakex", .sockets = 2);
    spawn(sim, "/victim", 0, 10);
    spawn(sim, "/hog", 1, 50);
    spawn(sim, "/elsewhere", 2, 10);
    rig_start(rig, CONFIG, "bpf");
    rig_run(rig, 3);
    sim_rival_start(sim, 1, SIM_PINNED, SIM_ALL);
    rig_run(rig, 15);
    assert_true(isnan(fills("/victim")) && isnan(share("/victim", "/hog")));
    assert_true(fills("/elsewhere") >= 0);
}

UNIT_TEST(a_neighbour_that_has_gone_fades_and_a_new_one_passes_a_crowd) {
    RIG("skylakex", .cores = 24);
    for (int cpu = 2; cpu < 22; cpu++)
        spawn(sim, (char[]){'/', (char)('a' + cpu), 0}, cpu, 5);
    spawn(sim, "/victim", 0, 10);
    spawn(sim, "/first", 1, 100);
    rig_start(rig, "{signals: [l2_fills], interval: 2s}");
    rig_run(rig, 5);
    assert_near(share("/victim", "/first"), 0.5, 0.01);
    sim_cgroup_remove(sim, "/first");
    spawn(sim, "/second", 22, 25);
    rig_run(rig, 80);
    assert_true(isnan(share("/victim", "/first")));
    assert_near(share("/victim", "/second"), 0.2, 0.02);
}

UNIT_TEST(short_jobs_with_unique_names_make_few_series) {
    RIG("skylakex");
    spawn(sim, "/victim", 0, 10);
    rig_start(rig, "{signals: [l2_fills], interval: 2s, cgroups: {min_age: 0s}}");
    bool was_named[60] = {0};
    size_t n_names = 0;
    for (size_t job = 0; job < ARRAY_SIZE(was_named); job++) {
        char path[32];
        snprintf(path, sizeof(path), "/job-%zu", job);
        spawn(sim, path, 1, 50);
        rig_run(rig, 5);
        sim_cgroup_remove(sim, path);
        struct metric_block block = metrics_find_block(rig->metrics, SHARE);
        size_t n_now = 0;
        for (size_t row = 0; row < block.n_rows; row++) {
            if (strcmp(block_label(&block, row, "cgroup"), "/victim") != 0)
                continue;
            long named = strtol(block_label(&block, row, "neighbour") + strlen("/job-"), NULL, 10);
            assert_true(block_value(&block, row, 0) >= 0.1 && ++n_now <= 3);
            n_names += !was_named[named];
            was_named[named] = true;
        }
    }
    assert_in_range(n_names, 10, 6 + 10); /* in ten minutes */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbours_are_those_in_the_same_cache_prefetches_included),
        cmocka_unit_test(caches_are_weighted_by_the_time_in_each),
        cmocka_unit_test(a_cgroup_that_migrates_meets_a_hog_only_while_it_is_in_its_cache),
        cmocka_unit_test(a_hog_that_migrates_counts_for_each_cache_while_it_is_there),
        cmocka_unit_test(the_core_types_of_a_hybrid_share_their_cache),
        cmocka_unit_test(the_cgroups_of_one_workload_are_one_neighbour_and_not_each_others),
        cmocka_unit_test(rotating_groups_and_bursts_give_the_same_total),
        cmocka_unit_test(l2_misses_stand_in_for_fills),
        cmocka_unit_test(there_is_no_series_without_a_signal_or_cgroups),
        cmocka_unit_test(there_is_no_series_where_the_cache_is_unknown),
        cmocka_unit_test(the_series_are_absent_in_a_pause_and_then_show_no_dip),
        cmocka_unit_test(a_starved_cpu_withdraws_only_its_own_cache),
        cmocka_unit_test(a_neighbour_that_has_gone_fades_and_a_new_one_passes_a_crowd),
        cmocka_unit_test(short_jobs_with_unique_names_make_few_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
