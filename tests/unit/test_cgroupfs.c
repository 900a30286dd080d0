/* The source that reads the cgroups' own files, on a simulated v2 host. */
#include "tests/support/unit.h"

#include "base/random.h"
#include "collector/metrics/digest.h"
#include "tests/sim/cgroup_stats.h"
#include "tests/support/rig_stats.h"

#define CONFIG(cgroups) "{signals: [page_faults], cgroups: {min_age: 0, " cgroups "}}"
#define EACH_SECOND "kernel_stats_interval: 1s"

static void start_work(struct sim *sim, const char *path, double refaults) {
    sim_spawn(sim, &(struct sim_work){path, .burst_ns = 100 * NS_PER_US, .busy = 0.002});
    *sim_cgroup_memory(sim, path) = (struct sim_memory){8e6, 2e6, 1e6, 0.25, refaults};
}

UNIT_TEST(the_series_are_the_files_in_every_mode_that_has_cgroups) {
    for (const char *const *mode = rig_modes; *mode; mode++) {
        RIG("amdzen4", .sockets = 2);
        start_work(sim, "/a", 100);
        sim_cgroup_memory(sim, "/a")->io_pressure = 0.25;
        sim_advance(sim, 10 * NS_PER_S);
        sim_cgroup_memory(sim, "/a")->io_pressure = 0;
        sim_cgroup_memory(sim, "/a")->refaults = 0;
        rig_start(rig, CONFIG("mode: %s"), *mode);
        rig_run(rig, 2);
        if (strcmp(*mode, "off") == 0) {
            assert_true(isnan(rig_refaults(rig, "/a")));
            continue;
        }
        assert_near(rig_refaults(rig, "/a"), 1000, 0);
        assert_near(rig_memory(rig, "/a", "anon_huge"), 2e6, 0);
        assert_near(rig_node_memory(rig, "/a", "1"), 0.25 * 9e6, 0);
        assert_true(isnan(rig_refaults(rig, "/")));
        _cleanup_free_ char *text = rig_scrape(rig);
        assert_non_null(strstr(text, "memstall_cgroup_pressure_seconds_total{cgroup=\"/a\","
                                     "workload=\"/a\",resource=\"io\",kind=\"full\"} 1.25\n"));
    }
}

UNIT_TEST(what_is_absent_has_no_series) {
    RIG("amdzen4");
    start_work(sim, "/a", 0);
    start_work(sim, "/b", 0);
    rig_start(rig, CONFIG(EACH_SECOND));
    rig_run(rig, 2);
    sim_remove_file(sim, "/sys/fs/cgroup/a/cpu.pressure");
    sim_remove_file(sim, "/sys/fs/cgroup/b/memory.stat");
    rig_run(rig, 2);
    assert_true(isnan(rig_pressure(rig, "/a", "cpu")) && rig_memory(rig, "/a", "anon") > 0);
    assert_true(isnan(rig_memory(rig, "/b", "anon")) && isnan(rig_refaults(rig, "/b")));
    assert_true(rig_pressure(rig, "/b", "cpu") == 0);
    assert_true(isnan(rig_node_memory(rig, "/a", "0"))); /* it is the only node */
}

UNIT_TEST(nodes_follow_the_memory_that_is_plugged_in) {
    RIG("amdzen4", .sockets = 2, .nodes = 2);
    start_work(sim, "/a", 0);
    sim_write_file(sim, "/sys/devices/system/node/has_memory", "0,3\n");
    rig_start(rig, CONFIG(EACH_SECOND));
    rig_run(rig, 2);
    assert_true(isnan(rig_node_memory(rig, "/a", "1")) && rig_node_memory(rig, "/a", "3") > 0);
    sim_write_file(sim, "/sys/devices/system/node/has_memory", "0-3\n");
    rig_run(rig, 3);
    assert_near(rig_node_memory(rig, "/a", "1"), 9e6 / 12, 1e-5);
}

UNIT_TEST(a_path_that_returns_carries_on_whether_its_new_number_is_lower_or_higher) {
    RIG("amdzen4");
    start_work(sim, "/a", 0);
    rig_start(rig, CONFIG("kernel_stats_interval: 15s"));
    double expected = 0;
    for (const double *life = (const double[]){5000, 100, 9000, 0}; *life; life++) {
        sim_cgroup_memory(sim, "/a")->refaults = *life;
        rig_run_for(rig, NS_PER_S);
        sim_cgroup_memory(sim, "/a")->refaults = 0;
        rig_run(rig, 17);
        assert_near(rig_refaults(rig, "/a"), expected += *life, 0);
        sim_cgroup_remove(sim, "/a");
        start_work(sim, "/a", 0);
    }
    sim_cgroup_remove(sim, "/a");
    rig_run(rig, 1);
    assert_true(isnan(rig_refaults(rig, "/a")) && isnan(rig_memory(rig, "/a", "anon")));
}

UNIT_TEST(a_parent_has_series_only_without_an_exported_child_and_never_takes_its_counts) {
    RIG("amdzen4");
    start_work(sim, "/p", 10);
    rig_start(rig, CONFIG(EACH_SECOND));
    rig_run(rig, 10);
    double before = rig_refaults(rig, "/p");
    start_work(sim, "/p/child", 0);
    rig_run(rig, 1);
    sim_cgroup_memory(sim, "/p/child")->refaults = 1e6;
    rig_run(rig, 5);
    assert_true(isnan(rig_refaults(rig, "/p")) && rig_refaults(rig, "/p/child") > 1e6);
    sim_cgroup_remove(sim, "/p/child");
    rig_run(rig, 4);
    assert_in_range(rig_refaults(rig, "/p") - before, 20, 40);
}

UNIT_TEST(a_child_never_takes_what_its_parent_took_while_it_had_no_series) {
    RIG("amdzen4");
    start_work(sim, "/p/child", 1000);
    rig_start(rig, CONFIG(EACH_SECOND));
    rig_run(rig, 5);
    double before = rig_refaults(rig, "/p/child");
    assert_int_equal(rig_reload(rig, CONFIG(EACH_SECOND ", max_depth: 1")), 0);
    rig_run(rig, 20);
    assert_true(isnan(rig_refaults(rig, "/p/child")) && rig_refaults(rig, "/p") > 20000);
    assert_int_equal(rig_reload(rig, CONFIG(EACH_SECOND)), 0);
    rig_run(rig, 3);
    assert_in_range(rig_refaults(rig, "/p/child") - before, 0, 3000);
}

UNIT_TEST(turned_off_it_has_no_series_and_afterwards_it_catches_up) {
    RIG("amdzen4");
    start_work(sim, "/a", 100);
    rig_start(rig, CONFIG("kernel_stats_interval: 1h"));
    rig_run(rig, 3);
    assert_near(rig_refaults(rig, "/a"), 100, 0.01);
    assert_int_equal(rig_reload(rig, CONFIG("kernel_stats_interval: off")), 0);
    assert_true(isnan(rig_refaults(rig, "/a")));
    rig_run(rig, 30);
    assert_int_equal(rig_reload(rig, CONFIG(EACH_SECOND)), 0);
    assert_true(isnan(rig_memory(rig, "/a", "anon"))); /* that reading is stale */
    rig_run(rig, 2);
    assert_near(rig_refaults(rig, "/a"), 3400, 0.01);
}

static const char *const nested[] = {"/a", "/a/b", "/a/b/c", "/a/d", "/e"};

static void change_something(struct rig *rig, uint64_t *seed) {
    const char *path = nested[random_next(seed) % ARRAY_SIZE(nested)];
    uint64_t choice = random_next(seed) % 8;
    if (choice < 2) {
        sim_cgroup_remove(rig->sim, path);
    } else if (choice < 5) {
        start_work(rig->sim, path, 1e4 * random_unit(seed));
    } else if (choice == 5) {
        const char *const intervals[] = {"1s", "2500ms", "15s", "off"};
        const char *mode = random_next(seed) % 4 ? "bpf" : "off";
        const char *interval = intervals[random_next(seed) % ARRAY_SIZE(intervals)];
        assert_int_equal(
            rig_reload(rig,
                       CONFIG("linger: 1h, mode: %s, max_depth: %d, kernel_stats_interval: %s"),
                       mode, 1 + (int)(random_next(seed) % 3), interval),
            0);
    }
}

/* Not in mode perf, which drops the whole series of a cgroup that gains a child. */
UNIT_TEST(whatever_happens_no_counter_falls_and_no_two_series_nest) {
    unsigned n_seen = 0;
    for (uint64_t round = 0, seed; (seed = round) < 6; round++) {
        RIG("amdzen4", .seed = seed);
        double last[ARRAY_SIZE(nested)] = {0};
        rig_start(rig, CONFIG("linger: 1h, " EACH_SECOND));
        for (int step = 0; step < 150; step++) {
            change_something(rig, &seed);
            rig_run_for(rig, 1 + random_next(&seed) % (2 * NS_PER_S));
            for (size_t i = 0; i < ARRAY_SIZE(nested); i++) {
                double now = rig_refaults(rig, nested[i]);
                assert_false(now < last[i]);
                assert_true(isnan(now) || i == 0 || i == 4 || isnan(rig_refaults(rig, "/a")));
                last[i] = fmax(last[i], now);
                n_seen += now > 0;
            }
        }
    }
    assert_true(n_seen > 300);
}

#define MANY 300
#define READ_COST_NS (200 * NS_PER_US)

static const struct kernel_ops *honest;
static unsigned n_files_read;
static uint64_t stop_ns; /* added to the next read */

static int slow_read_files(struct kernel *k, const struct kernel_mount *mount,
                           const char *directory, struct kernel_file *files, size_t n,
                           uint64_t *ret_inode) {
    n_files_read += n;
    sim_advance((struct sim *)k, READ_COST_NS + TAKE(stop_ns, 0));
    return honest->read_files(k, mount, directory, files, n, ret_inode);
}

static void start_many(struct rig *rig) {
    static struct kernel_ops ops;
    ops = *(honest = sim_kernel(rig->sim)->ops);
    ops.read_files = slow_read_files;
    sim_kernel(rig->sim)->ops = &ops;
    for (int i = 0; i < MANY; i++) {
        char path[32];
        snprintf(path, sizeof(path), "/many/%d", i);
        start_work(rig->sim, path, 50);
    }
}

UNIT_TEST(reading_is_spread_out_and_nothing_waits_for_more_than_one_cgroup) {
    RIG("amdzen4");
    start_many(rig);
    rig_keep_busy(rig);
    rig_start(rig, "{signals: [full], cgroups: {min_age: 0}}"); /* so that groups rotate */
    rig_run(rig, 3);
    assert_int_equal(metrics_find_block(rig->metrics, "memstall_cgroup_refaults_total").n_rows,
                     MANY + 2);
    unsigned descriptors = sim_open_descriptors(sim);
    for (int second = 0; second < 15; second++) {
        n_files_read = 0;
        do {
            sim_advance_to(sim, collector_deadline(rig->collector));
            assert_in_range(sim_now(sim) - collector_deadline(rig->collector), 0, 3 * READ_COST_NS);
        } while (!collector_run(rig->collector));
        assert_in_range(n_files_read, MANY / 15, 6 * MANY / 15);
        assert_int_equal(sim_open_descriptors(sim), descriptors);
    }
}

UNIT_TEST(a_quiet_branch_saves_files_and_hides_no_stall) {
    RIG("amdzen4");
    start_many(rig);
    rig_start(rig, CONFIG("kernel_stats_interval: 5s"));
    rig_run(rig, 8);
    n_files_read = 0;
    rig_run(rig, 5);
    assert_in_range(n_files_read, 2 * MANY, 2.5 * MANY); /* of four for each */

    for (int i = 0; i < MANY; i++) {
        char path[32];
        snprintf(path, sizeof(path), "/many/%d", i);
        sim_cgroup_memory(sim, path)->io_pressure = 0.5;
    }
    rig_run(rig, 12);
    struct metric_block digest =
        metrics_find_block(rig->metrics, digest_families[DIGEST_PERIOD].name);
    assert_int_equal(digest.n_rows, MANY);
    for (size_t row = 0; row < digest.n_rows; row++) {
        assert_near(block_value(&digest, row, DIGEST_PERIOD), 5, 0.05);
        assert_near(block_value(&digest, row, DIGEST_IO_PRESSURE), 0.5, 0.01);
        assert_near(block_value(&digest, row, DIGEST_REFAULTS), 50, 0.01);
    }
}

UNIT_TEST(reading_resumes_at_once_after_the_process_was_stopped_in_a_batch) {
    RIG("amdzen4");
    start_many(rig);
    rig_start(rig, CONFIG("kernel_stats_interval: 5s"));
    rig_run(rig, 2);
    stop_ns = 30 * NS_PER_S;
    rig_run(rig, 5);
    assert_true(rig_refaults(rig, "/many/7") > 50 * 30 && rig_refaults(rig, "/many/290") > 50 * 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_series_are_the_files_in_every_mode_that_has_cgroups),
        cmocka_unit_test(what_is_absent_has_no_series),
        cmocka_unit_test(nodes_follow_the_memory_that_is_plugged_in),
        cmocka_unit_test(a_path_that_returns_carries_on_whether_its_new_number_is_lower_or_higher),
        cmocka_unit_test(
            a_parent_has_series_only_without_an_exported_child_and_never_takes_its_counts),
        cmocka_unit_test(a_child_never_takes_what_its_parent_took_while_it_had_no_series),
        cmocka_unit_test(turned_off_it_has_no_series_and_afterwards_it_catches_up),
        cmocka_unit_test(whatever_happens_no_counter_falls_and_no_two_series_nest),
        cmocka_unit_test(reading_is_spread_out_and_nothing_waits_for_more_than_one_cgroup),
        cmocka_unit_test(a_quiet_branch_saves_files_and_hides_no_stall),
        cmocka_unit_test(reading_resumes_at_once_after_the_process_was_stopped_in_a_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
