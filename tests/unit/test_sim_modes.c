/* Changes of cgroup mode, asked for or forced, and gaps in counting. */
#include "tests/support/unit.h"

#include <errno.h>
#include <stdio.h>

#include "base/log.h"
#include "tests/support/rig.h"

static const struct kernel_ops *honest;
static struct kernel_ops faulty;

static struct kernel_ops *interpose(struct sim *sim) {
    honest = sim_kernel(sim)->ops;
    faulty = *honest;
    sim_kernel(sim)->ops = &faulty;
    return &faulty;
}

/* What the sampler logs while it takes so many samples. */
static char *log_of_run(struct rig *rig, unsigned samples) {
    FILE *file = tmpfile();
    int saved = dup(STDERR_FILENO);
    assert_true(file && saved >= 0 && dup2(fileno(file), STDERR_FILENO) >= 0);
    log_set_level("warn");
    rig_run(rig, samples);
    log_set_level("error");
    dup2(saved, STDERR_FILENO);
    close(saved);
    char *text = calloc(1, 8192);
    assert_true(text && pread(fileno(file), text, 8191, 0) >= 0);
    fclose(file);
    return text;
}

/* The rig fails any series that falls. */
UNIT_TEST(cgroups_resume_after_a_reload_to_mode_off_and_back) {
    for (const char *const *mode = rig_modes; strcmp(*mode, "off") != 0; mode++) {
        RIG("skylakex");
        rig_keep_busy(rig);
        rig_start(rig, "cgroups: {mode: %s}", *mode);
        rig_run(rig, 5);
        double before = rig_cgroup(rig, "/a", "l3_misses").total;
        assert_int_equal(rig_reload(rig, "cgroups: {mode: 'off'}"), 0);
        rig_run(rig, 2);
        assert_int_equal(rig_rows(rig, LEVEL_CGROUP), 0);
        assert_int_equal(rig_reload(rig, "cgroups: {mode: %s}", *mode), 0);
        rig_run(rig, 1);
        assert_near(rig_cgroup(rig, "/a", "l3_misses").total, before * 6 / 5, 0.02);
    }
}

UNIT_TEST(a_signal_resumes_after_a_reload_without_it_and_back) {
    RIG("skylakex");
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 5);
    double before = rig_cgroup(rig, "/a", "l3_misses").total;
    assert_int_equal(rig_reload(rig, "signals: [page_faults]"), 0);
    rig_run(rig, 2);
    assert_int_equal(rig_reload(rig, "{}"), 0);
    rig_run(rig, 1);
    assert_near(rig_cgroup(rig, "/a", "l3_misses").total, before * 6 / 5, 0.02);
}

static void pause_for_3s(struct rig *rig) {
    collector_pause(rig->collector, true);
    rig_run_for(rig, 3 * NS_PER_S);
    collector_pause(rig->collector, false);
}

static void starve_for_3s(struct rig *rig) {
    struct sim_rival *rivals[2];
    for (int cpu = 0; cpu < 2; cpu++)
        rivals[cpu] = sim_rival_start(rig->sim, cpu, SIM_PINNED, SIM_ALL);
    rig_run_for(rig, 3 * NS_PER_S);
    for (int cpu = 0; cpu < 2; cpu++)
        sim_rival_stop(rig->sim, rivals[cpu]);
}

/* The mark and the last sample are the two scrapes, each with a value. */
UNIT_TEST(a_gap_between_two_scrapes_lowers_coverage_but_no_rate) {
    void (*const gaps[])(struct rig *) = {pause_for_3s, starve_for_3s};
    for (size_t i = 0; i < ARRAY_SIZE(gaps); i++)
        for (const char *const *mode = rig_modes; *mode; mode++) {
            RIG("amdzen4");
            rig_keep_busy(rig);
            sim_spawn(sim, &(struct sim_work){"/", 0});
            rig_start(rig, "cgroups: {mode: %s}", *mode);
            rig_run(rig, 3);
            rig_mark(rig);
            rig_run_for(rig, 5 * NS_PER_MS);
            gaps[i](rig);
            rig_run(rig, 3);
            assert_true(rig_cpu(rig, 0, "l3_misses").total > 0);
            assert_true(rig_uncore(rig, 0, -1, "dram_read_bytes").total > 0);
            assert_true(rig_cpu(rig, 0, "cycles").counted_seconds < 6.1);
            rig_assert_truth(rig, strcmp(*mode, "bpf") == 0 ? 0.01 : 0.05);
        }
}

UNIT_TEST(a_refused_hook_is_tried_again_in_time_and_at_a_reload) {
    for (int by_reload = 0; by_reload < 2; by_reload++) {
        RIG("icelakex");
        rig_keep_busy(rig);
        sim_faults(sim)->bpf_error = -ENOMEM;
        rig_start(rig, "{}");
        rig_run(rig, 30);
        assert_string_equal(rig_mode(rig), "perf");
        sim_faults(sim)->bpf_error = 0;
        if (by_reload)
            assert_int_equal(rig_reload(rig, "{}"), 0);
        rig_run(rig, by_reload ? 1 : 30);
        assert_string_equal(rig_mode(rig), "bpf");
        rig_assert_truth(rig, 0.05);
    }
}

static unsigned first_size, n_loads;

static int load_no_larger(struct kernel *k, const struct hook_params *params) {
    first_size = first_size ?: params->max_entries;
    n_loads++;
    return params->max_entries > first_size ? -ENOMEM : honest->hook_load(k, params);
}

UNIT_TEST(maps_that_cannot_grow_stay_as_they_were_and_the_log_says_so) {
    RIG("skylakex");
    interpose(sim)->hook_load = load_no_larger;
    sim_faults(sim)->max_entries = 1;
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    _cleanup_free_ char *log = log_of_run(rig, 20);
    assert_string_equal(rig_mode(rig), "bpf");
    assert_non_null(strstr(log, "more cgroups ran than the BPF maps hold"));
    assert_non_null(strstr(log, "cannot make the BPF maps larger"));
    assert_int_equal(n_loads, 3);
}

static int refuse_event(struct kernel *k, int cpu, unsigned slot, int fd) {
    return fd >= 0 ? -EINVAL : honest->hook_set_event(k, cpu, slot, fd);
}

UNIT_TEST(a_hook_that_loads_but_cannot_start_gives_way_to_mode_perf) {
    RIG("skylakex");
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    interpose(sim)->hook_set_event = refuse_event;
    sim_faults(sim)->max_entries = 1; /* so that the hook is loaded again */
    _cleanup_free_ char *log = log_of_run(rig, 3);
    assert_non_null(strstr(log, "cannot start the BPF hook on CPU 0: Invalid argument"));
    assert_string_equal(rig_mode(rig), "perf");
    assert_true(rig_cpu(rig, 0, "l3_misses").total > 0);

    faulty.hook_set_event = honest->hook_set_event;
    sim_faults(sim)->max_entries = 0;
    rig_run(rig, 20);
    assert_string_equal(rig_mode(rig), "bpf");
}

UNIT_TEST(cpu_time_leaves_out_what_the_hypervisor_took) {
    for (const char *const *mode = rig_modes; strcmp(*mode, "off") != 0; mode++) {
        RIG("skylakex");
        sim_faults(sim)->steal_share = 0.3;
        sim_spawn(sim, &(struct sim_work){"/a"});
        rig_start(rig, "{signals: [minimal], cgroups: {mode: %s}}", *mode);
        rig_run(rig, 10);
        assert_near(rig_cgroup_seconds(rig, "/a"), 7, 1e-3);
        assert_near(rig_cgroup(rig, "/a", "page_faults").counted_seconds, 7, 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cgroups_resume_after_a_reload_to_mode_off_and_back),
        cmocka_unit_test(a_signal_resumes_after_a_reload_without_it_and_back),
        cmocka_unit_test(a_gap_between_two_scrapes_lowers_coverage_but_no_rate),
        cmocka_unit_test(a_refused_hook_is_tried_again_in_time_and_at_a_reload),
        cmocka_unit_test(maps_that_cannot_grow_stay_as_they_were_and_the_log_says_so),
        cmocka_unit_test(a_hook_that_loads_but_cannot_start_gives_way_to_mode_perf),
        cmocka_unit_test(cpu_time_leaves_out_what_the_hypervisor_took),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
