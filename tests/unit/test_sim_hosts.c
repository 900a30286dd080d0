/* Hosts that lack something, and CPUs that come and go. */
#include "tests/support/unit.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/log.h"
#include "tests/support/rig.h"

UNIT_TEST(the_soft_descriptor_limit_is_raised) {
    RIG("skylakex", .sockets = 2, .cores = 32, .soft_descriptors = 1024);
    rig_start(rig, "signals: [full]");
    rig_run(rig, 1);
    assert_true(sim_open_descriptors(sim) > 1024);
    assert_int_equal(rig_rows(rig, LEVEL_CPU), 64);
}

UNIT_TEST(a_low_hard_limit_is_explained_with_a_figure_that_suffices) {
    unsigned needed = 0;
    {
        RIG("skylakex", .sockets = 2, .cores = 32, .hard_descriptors = 1024);
        assert_int_equal(rig_try_start(rig, "signals: [full]"), -EMFILE);
        assert_non_null(strstr(rig->problem.text, "1024 allowed"));
        needed = (unsigned)strtoul(strpbrk(rig->problem.text, "123456789"), NULL, 10);
    }
    RIG("skylakex", .sockets = 2, .cores = 32, .hard_descriptors = needed);
    rig_start(rig, "signals: [full]");
    rig_run(rig, 1);
    assert_string_equal(rig_mode(rig), "bpf");
    assert_in_range(sim_open_descriptors(sim), needed * 9 / 10, needed);
}

/* What the sampler logs as it starts and takes some samples. */
static char *log_of_run(struct rig *rig, const char *yaml) {
    _cleanup_close_ int capture = memfd_create("log", 0), saved = dup(STDERR_FILENO);
    log_set_level("info");
    dup2(capture, STDERR_FILENO);
    int r = rig_try_start(rig, yaml);
    if (r >= 0)
        rig_run(rig, 90);
    dup2(saved, STDERR_FILENO);
    assert_int_equal(r, 0);
    char *text;
    lseek(capture, 0, SEEK_SET);
    assert_true(file_read_fd(capture, 1 << 20, &text) >= 0);
    return text;
}

static unsigned occurrences(const char *text, const char *word) {
    unsigned n = 0;
    for (; (text = strstr(text, word)); text++)
        n++;
    return n;
}

UNIT_TEST(without_a_pmu_the_kernels_signals_are_served_and_the_rest_explained_once) {
    RIG("skylakex", .no_pmu = true);
    rig_keep_busy(rig);
    _cleanup_free_ char *log = log_of_run(rig, "{}");
    assert_int_equal(occurrences(log, "l1d_misses"), 1);
    assert_string_equal(rig_status(rig, "cycles"), "no_pmu");
    assert_string_equal(rig_status(rig, "l3_misses"), "no_pmu");
    assert_true(isnan(rig_cpu(rig, 0, "cycles").total));
    assert_true(rig_cgroup(rig, "/a", "page_faults").total > 0);
    rig_assert_truth(rig, 1e-6);
    rig_assert_balance(rig, 0);
}

UNIT_TEST(a_refusal_of_every_counter_stops_the_start) {
    RIG("skylakex");
    sim_faults(sim)->perf_error = -EACCES;
    sim_write_file(sim, "/proc/self/status", "CapEff:\t0000000000000000\nSeccomp:\t0\n");
    assert_int_equal(rig_try_start(rig, "{}"), -EACCES);
    assert_non_null(strstr(rig->problem.text, "CAP_PERFMON"));
}

UNIT_TEST(a_refusal_of_hardware_counters_leaves_the_kernels_signals) {
    RIG("skylakex");
    sim_faults(sim)->hardware_error = -EACCES;
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 2);
    assert_string_equal(rig_status(rig, "l3_misses"), "denied");
    assert_string_equal(rig_status(rig, "dram_read_bytes"), "denied");
    rig_assert_truth(rig, 1e-6);
}

UNIT_TEST(a_refusal_by_the_verifier_is_not_blamed_on_capabilities) {
    RIG("skylakex");
    sim_faults(sim)->bpf_error = -EACCES;
    _cleanup_free_ char *log = log_of_run(rig, "{}");
    assert_int_equal(occurrences(log, "CAP_BPF"), 0);
    assert_int_equal(occurrences(log, "--log.level=debug"), 1);
}

UNIT_TEST(mode_perf_takes_over_when_bpf_is_refused) {
    RIG("skylakex", .smt = true);
    sim_faults(sim)->bpf_error = -EPERM;
    rig_keep_busy(rig);
    sim_spawn(sim, &(struct sim_work){"/b", 0, .burst_ns = NS_PER_MS, .busy = 0.3});
    _cleanup_free_ char *log = log_of_run(rig, "{}");
    assert_int_equal(occurrences(log, "BPF"), occurrences(log, "CAP_BPF") + 1);
    assert_string_equal(rig_mode(rig), "perf");
    assert_true(rig_cgroup(rig, "/b", "l3_misses").total > 0);
    /* The kernel multiplexes here, and not evenly over unlike cgroups. */
    rig_assert_truth(rig, 0.05);
    rig_assert_balance(rig, 0.05);
}

UNIT_TEST(cgroup_events_do_not_make_a_cpu_look_idler) {
    RIG("amdzen4");
    sim_spawn(sim, &(struct sim_work){"/a", .burst_ns = 2 * NS_PER_MS, .busy = 0.5});
    rig_start(rig, "cgroups: {mode: perf}");
    rig_run(rig, 90);
    assert_true(rig_cpu(rig, 0, "cycles").counted_seconds < 80);
    assert_near(rig_cpu(rig, 0, "cycles").total, sim_true_cpu(sim, 0, SIGNAL_CYCLES), 0.01);
    assert_near(rig_cpu(rig, 0, "l3_misses").total, sim_true_cpu(sim, 0, SIGNAL_L3_MISSES), 0.05);
}

UNIT_TEST(mode_perf_is_exact_for_bursts_that_begin_or_end_between_two_of_its_reads) {
    RIG("skylakex");
    sim_faults(sim)->preempted_ns = 3 * NS_PER_MS;
    sim_spawn(sim, &(struct sim_work){"/a", .burst_ns = 5 * NS_PER_MS, .busy = 0.02});
    rig_start(rig, "{interval: 100ms, signals: [cycles, page_faults], cgroups: {mode: perf}}");
    rig_run(rig, 1000);
    assert_near(rig_cgroup(rig, "/a", "page_faults").total,
                sim_true_cgroup(sim, "/a", 0, SIGNAL_PAGE_FAULTS), 1e-6);
}

UNIT_TEST(cgroups_v1_are_followed_and_none_leaves_the_cpus) {
    for (const char *const *mode = rig_modes; strcmp(*mode, "off") != 0; mode++) {
        for (enum sim_cgroups layout = SIM_CGROUP_V1; layout <= SIM_CGROUP_NONE; layout++) {
            RIG("skylakex", .cgroups = layout);
            rig_keep_busy(rig);
            rig_start(rig, "cgroups: {mode: %s}", *mode);
            rig_run(rig, 3);
            bool has_cgroups = layout == SIM_CGROUP_V1;
            assert_string_equal(rig_mode(rig), has_cgroups ? *mode : "off");
            assert_int_equal(rig_cgroup(rig, "/a", "cycles").total > 0, has_cgroups);
            rig_assert_truth(rig, 0.01);
        }
    }
}

UNIT_TEST(an_excluded_cpu_is_left_alone) {
    static const char *const models[] = {"skylakex", "amdzen4", "amdfam10h"};
    for (const char *const *mode = rig_modes; *mode; mode++) {
        for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
            /* CPU 0 is also where the kernel would like the socket's counters read. */
            RIG(models[i], .cores = 4);
            rig_keep_busy(rig);
            sim_spawn_storm(sim, &(struct sim_work){"/x"}, &(struct sim_work){"/y"}, NS_PER_MS);
            rig_start(rig, "{signals: [full], cpus: {exclude: '0'}, cgroups: {mode: %s}}", *mode);
            rig_run(rig, 3);
            struct sim_cpu_stats stats = sim_cpu_stats(sim, 0);
            assert_true(stats.switches > 0);
            assert_int_equal(stats.events + stats.interrupts + stats.hook_reads, 0);
            assert_false(rig_has_cpu(rig, 0));
            assert_false(rig_cgroup(rig, "/x", "cycles").total > 0);
            assert_int_equal(rig_rows(rig, LEVEL_CPU), 3);
        }
    }
}

UNIT_TEST(exactly_the_online_cpus_are_exported) {
    RIG("skylakex", .sockets = 2, .offline = "1");
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 2);
    assert_int_equal(rig_rows(rig, LEVEL_CPU), 3);
    assert_false(rig_has_cpu(rig, 1));
    struct metric_block info = metrics_find_block(rig->metrics, "memstall_cpu_info");
    assert_int_equal(info.n_rows, 3);
    for (size_t row = 0; row < info.n_rows; row++) {
        int cpu = row ? (int)row + 1 : 0;
        const struct sim_place *place = sim_place(sim, cpu);
        assert_string_equal(block_label(&info, row, "cpu"), LABEL_NUMBER(cpu));
        assert_string_equal(block_label(&info, row, "socket"), LABEL_NUMBER(place->socket));
        assert_string_equal(block_label(&info, row, "numa_node"), LABEL_NUMBER(place->node));
        assert_string_equal(block_label(&info, row, "core"), LABEL_NUMBER(place->core));
    }
    rig_assert_truth(rig, 1e-3);

    sim_set_online(sim, 1, true);
    rig_run(rig, 2);
    assert_true(rig_cpu(rig, 1, "l3_misses").total > 0);
}

static void unplug_for(const char *model, const char *mode, uint64_t at_ns, uint64_t for_ns) {
    RIG(model, .cores = 4);
    rig_keep_busy(rig);
    rig_start(rig, "cgroups: {mode: %s}", mode);
    rig_run_for(rig, 2 * NS_PER_S + at_ns);
    sim_set_online(sim, 3, false);
    rig_run_for(rig, for_ns);
    sim_set_online(sim, 3, true);

    rig_run(rig, 1);
    double before = rig_cpu(rig, 3, "instructions").total;
    rig_run(rig, 1);
    if (!(rig_cpu(rig, 3, "instructions").total > (isnan(before) ? 0 : before)))
        fail_msg("%s: no counts within two samples of the return", rig->label);
    /* What ran between the return and the reopening is lost, but nothing is invented. */
    assert_true(rig_cpu(rig, 3, "l3_misses").total <=
                1.001 * sim_true_cpu(sim, 3, SIGNAL_L3_MISSES));
    assert_near(rig_cpu(rig, 1, "l3_misses").total, sim_true_cpu(sim, 1, SIGNAL_L3_MISSES), 1e-3);
    rig_mark(rig);
    rig_run(rig, 3);
    rig_assert_truth(rig, 0.01);
    assert_int_equal(rig->statuses_seen & (1U << STATUS_STARVED | 1U << STATUS_IMPLAUSIBLE), 0);
}

UNIT_TEST(counting_resumes_after_hotplug_however_quick) {
    for (const char *const *mode = rig_modes; *mode; mode++) {
        unplug_for("skylakex", *mode, 300 * NS_PER_MS, 5 * NS_PER_S);
        unplug_for("amdzen4", *mode, 300 * NS_PER_MS, 100 * NS_PER_MS);
        unplug_for("alderlake-p", *mode, 10 * NS_PER_MS, 2 * NS_PER_S);
        unplug_for("neoverse-n1", *mode, 996 * NS_PER_MS, NS_PER_MS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_soft_descriptor_limit_is_raised),
        cmocka_unit_test(a_low_hard_limit_is_explained_with_a_figure_that_suffices),
        cmocka_unit_test(without_a_pmu_the_kernels_signals_are_served_and_the_rest_explained_once),
        cmocka_unit_test(a_refusal_of_every_counter_stops_the_start),
        cmocka_unit_test(a_refusal_of_hardware_counters_leaves_the_kernels_signals),
        cmocka_unit_test(a_refusal_by_the_verifier_is_not_blamed_on_capabilities),
        cmocka_unit_test(mode_perf_takes_over_when_bpf_is_refused),
        cmocka_unit_test(cgroup_events_do_not_make_a_cpu_look_idler),
        cmocka_unit_test(mode_perf_is_exact_for_bursts_that_begin_or_end_between_two_of_its_reads),
        cmocka_unit_test(cgroups_v1_are_followed_and_none_leaves_the_cpus),
        cmocka_unit_test(an_excluded_cpu_is_left_alone),
        cmocka_unit_test(exactly_the_online_cpus_are_exported),
        cmocka_unit_test(counting_resumes_after_hotplug_however_quick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
