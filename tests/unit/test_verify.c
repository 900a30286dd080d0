/* verify on simulated machines: each signal counted alone. */
#include "base/log.h"
#include "tests/sim/models.h"
#include "tests/support/sim_runner.h"
#include "tests/support/unit.h"

static const struct sim_machine server = {"skylakex", .sockets = 2, .smt = true, .watchdog = true};

UNIT_TEST(a_correct_pmu_passes_every_signal_that_it_has) {
    for (size_t m = 0; sim_model_name(m); m++) {
        const char *model = sim_model_name(m);
        bool desktop = model_find(model)->traits[ONE_SOCKET];
        struct sim_runner r =
            sim_runner_on((struct sim_machine){model, .sockets = desktop ? 1 : 2});
        _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

        for (size_t core = 0; core < report->n_cores; core++)
            for (int id = 0; id < SIGNAL_COUNT; id++) {
                const struct graded_signal *signal = &report->cores[core].signals[id];
                bool gradable = *signal->event && id != SIGNAL_MAJOR_PAGE_FAULTS;

                assert_verdict(report, core, id, gradable ? VERDICT_PASS : VERDICT_NOT_CHECKED);
                assert_true(gradable == !*signal->reason);
            }
        assert_true(report->totals[VERDICT_PASS] >= 15);
    }
}

UNIT_TEST(a_pmu_that_miscounts_fails) {
    static const double factors[] = {0.9, 1.1, 1e-6};

    for (size_t i = 0; i < ARRAY_SIZE(factors); i++) {
        struct sim_runner r = sim_runner_on(server);
        sim_faults(r.sim)->count_factor = factors[i];
        _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

        assert_verdict(report, 0, SIGNAL_INSTRUCTIONS, VERDICT_FAIL);
        assert_verdict(report, 0, SIGNAL_LOADS, VERDICT_FAIL);
        assert_verdict(report, 0, SIGNAL_PAGE_FAULTS, VERDICT_PASS);
    }
}

UNIT_TEST(no_dead_counter_passes) {
    for (int id = SIGNAL_LOADS; id < SIGNAL_COUNT; id++) {
        /* The simulator counts switches by itself, and accesses are loads plus stores. */
        static const char *const models[] = {"icelakex", "amdfam10h"};
        if (id == SIGNAL_CONTEXT_SWITCHES || id == SIGNAL_L1D_ACCESSES)
            continue;
        struct sim_runner r = sim_runner_on(
            (struct sim_machine){models[id >= SIGNAL_DRAM_LOCAL_REQUESTS], .sockets = 2});
        r.wrong_signal = id;
        r.wrong_factor = 0;
        _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

        assert_verdict(report, 0, id,
                       id == SIGNAL_MAJOR_PAGE_FAULTS ? VERDICT_NOT_CHECKED : VERDICT_FAIL);
        assert_verdict(report, 0, SIGNAL_INSTRUCTIONS, VERDICT_PASS);
    }
}

UNIT_TEST(a_socket_counted_twice_fails) {
    struct sim_runner r = sim_runner_on(server);
    r.wrong_signal = SIGNAL_DRAM_READ_BYTES;
    r.wrong_factor = 2;
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

    assert_verdict(report, 0, SIGNAL_DRAM_READ_BYTES, VERDICT_FAIL);
    assert_verdict(report, 0, SIGNAL_DRAM_BYTES, VERDICT_FAIL);
    assert_int_equal(report->totals[VERDICT_FAIL], 2);
}

/* A Xeon with several sockets keeps each line's coherence state in DRAM, beside the line: see
 * Intel's support article 000099741, and John McCalpin's "Memory directories in Intel processors".
 */
UNIT_TEST(a_xeon_that_reads_its_memory_directory_before_a_store_passes) {
    struct sim_runner r = sim_runner_on(server);
    r.has_memory_directory = true;
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

    assert_verdict(report, 0, SIGNAL_DRAM_READ_BYTES, VERDICT_PASS);
    assert_int_equal(report->totals[VERDICT_FAIL], 0);
}

UNIT_TEST(without_a_pmu_only_the_kernels_signals_pass) {
    struct sim_runner r = sim_runner_on((struct sim_machine){.no_pmu = true, .no_uncore = true});
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

    assert_verdict(report, 0, SIGNAL_PAGE_FAULTS, VERDICT_PASS);
    assert_int_equal(report->totals[VERDICT_PASS], 3);
    assert_int_equal(report->totals[VERDICT_NOT_CHECKED], SIGNAL_COUNT - 3);
}

UNIT_TEST(an_upper_bound_alone_is_no_pass) {
    struct sim_runner r = sim_runner_on((struct sim_machine){"skylakex", .sockets = 1});
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);
    const struct graded_signal *remote = &report->cores[0].signals[SIGNAL_L3_REMOTE_DRAM_LOADS];

    assert_verdict(report, 0, SIGNAL_L3_REMOTE_DRAM_LOADS, VERDICT_NOT_CHECKED);
    assert_string_equal(remote->reason, "there is no other socket");
    assert_true(remote->checks[0].measured < 0.01);
    assert_int_equal(remote->checks[0].verdict, VERDICT_NOT_CHECKED);
}

UNIT_TEST(a_cpu_shared_with_other_work_gives_no_verdict) {
    struct sim_runner r = sim_runner_on(server);
    r.cpu_share = 0.5;
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

    assert_verdict(report, 0, SIGNAL_INSTRUCTIONS, VERDICT_NOT_CHECKED);
    assert_non_null(strstr(report->cores[0].signals[SIGNAL_INSTRUCTIONS].reason, "taskset"));
    assert_int_equal(report->totals[VERDICT_FAIL], 0);
}

UNIT_TEST(counters_held_by_another_program_give_no_verdict) {
    struct sim_runner r = sim_runner_on(server);
    sim_rival_start(r.sim, sim_cpu_count(r.sim) - 1, SIM_PINNED, SIM_ALL);
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

    assert_verdict(report, 0, SIGNAL_L3_MISSES, VERDICT_NOT_CHECKED);
    assert_int_equal(report->totals[VERDICT_FAIL], 0);
}

UNIT_TEST(light_traffic_from_other_cpus_is_taken_off_and_heavy_traffic_gives_no_verdict) {
    for (int heavy = 0; heavy < 2; heavy++) {
        struct sim_runner r = sim_runner_on(server);
        sim_spawn(r.sim, &(struct sim_work){.cpu = 0, .profile.l3_mpki = heavy ? 20 : 2});
        _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

        assert_verdict(report, 0, SIGNAL_DRAM_READ_BYTES,
                       heavy ? VERDICT_NOT_CHECKED : VERDICT_PASS);
        if (!heavy)
            assert_near(report->cores[0].signals[SIGNAL_DRAM_READ_BYTES].checks[0].measured,
                        JOB_LINE_BYTES, 0.01);
    }
}

UNIT_TEST(a_workload_that_cannot_be_set_up_is_not_checked) {
    struct sim_runner r = sim_runner_on(server);
    r.refuses_memory = true;
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

    assert_verdict(report, 0, SIGNAL_INSTRUCTIONS, VERDICT_PASS);
    assert_string_equal(report->cores[0].signals[SIGNAL_L3_MISSES].reason, "no memory");
}

UNIT_TEST(a_core_type_outside_the_affinity_mask_is_not_checked) {
    struct sim_runner r = sim_runner_on((struct sim_machine){"alderlake-p"});
    for (int cpu = 0; cpu < sim_cpu_count(r.sim); cpu++)
        if (sim_place(r.sim, cpu)->core_type == 1)
            cpuset_remove(&r.runner.cpus, cpu);
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

    assert_int_equal(report->n_cores, 2);
    for (size_t core = 0; core < 2; core++)
        assert_verdict(report, core, SIGNAL_INSTRUCTIONS,
                       strcmp(report->cores[core].microarch, "alderlake-p") == 0
                           ? VERDICT_PASS
                           : VERDICT_NOT_CHECKED);
}

/* Two sockets of two CPUs each, of which the second socket's are nohz_full. */
static struct sim_runner runner_with_nohz_full(void) {
    struct sim_runner r = sim_runner_on((struct sim_machine){"skylakex", .sockets = 2, .cores = 2});

    assert_int_equal(sim_place(r.sim, 2)->socket + sim_place(r.sim, 3)->socket, 2);
    sim_write_file(r.sim, "/sys/devices/system/cpu/nohz_full", "2-3\n");
    return r;
}

UNIT_TEST(nohz_full_cpus_run_no_workload_but_their_sockets_memory_is_used) {
    struct sim_runner r = runner_with_nohz_full();
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

    assert_false(cpuset_has(&r.used_cpus, 2) || cpuset_has(&r.used_cpus, 3));
    assert_int_equal(report->totals[VERDICT_FAIL], 0);
    assert_verdict(report, 0, SIGNAL_MIGRATIONS, VERDICT_PASS);
    assert_verdict(report, 0, SIGNAL_L3_REMOTE_DRAM_LOADS, VERDICT_PASS);
    assert_string_equal(report->cores[0].signals[SIGNAL_L3_REMOTE_CACHE_LOADS].reason,
                        "no CPU of another socket may be used");
}

UNIT_TEST(a_chosen_nohz_full_cpu_is_used_only_if_the_configuration_allows_it) {
    for (int allowed = 0; allowed < 2; allowed++) {
        struct sim_runner r = runner_with_nohz_full();
        r.runner.cpus = (struct cpuset){0};
        cpuset_add(&r.runner.cpus, 3);
        r.config = allowed ? "cpus: {include_nohz_full: true}" : "";
        _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

        assert_verdict(report, 0, SIGNAL_L3_MISSES, allowed ? VERDICT_PASS : VERDICT_NOT_CHECKED);
        assert_int_equal(report->n_compared > 0, allowed);
        if (!allowed)
            assert_non_null(strstr(report->cores[0].signals[SIGNAL_L3_MISSES].reason,
                                   "cpus.include_nohz_full"));
    }
}

UNIT_TEST(json_has_six_digits_null_for_no_figure_and_any_bytes_as_text) {
    _cleanup_free_ struct verify_report *report = malloc(sizeof(*report));
    _cleanup_(buffer_done) struct buffer text = {0};
    struct graded_signal *signal = &report->cores[0].signals[0];

    *report = (struct verify_report){"6.1-\xff\"\n", .n_cores = 1};
    signal->n_checks = signal->n_comparisons = 1;
    signal->checks[0] = (struct check){"w", "load", VERDICT_PASS, 0.99, 0.99999999, 2.0 / 3};
    signal->comparisons[0] = (struct check){"w", "load", .measured = NAN, .coverage = INFINITY};
    verify_format_json(report, &text);

    static const char *const in_order[] = {"\"kernel\": \"6.1-\\u00FF\\\"\\n\",",
                                           "\"min\": 0.99,",
                                           "\"max\": 1\n",
                                           "\"measured\": 0.666667\n",
                                           "\"coverage\": null,",
                                           "\"measured\": null\n"};
    const char *at = text.data;
    for (size_t i = 0; i < ARRAY_SIZE(in_order); i++) {
        at = strstr(at, in_order[i]);
        assert_non_null(at);
    }
    assert_true(strstr(text.data, "\"alone\"") > strstr(text.data, "\"comparisons\""));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_correct_pmu_passes_every_signal_that_it_has),
        cmocka_unit_test(a_pmu_that_miscounts_fails),
        cmocka_unit_test(no_dead_counter_passes),
        cmocka_unit_test(a_socket_counted_twice_fails),
        cmocka_unit_test(a_xeon_that_reads_its_memory_directory_before_a_store_passes),
        cmocka_unit_test(without_a_pmu_only_the_kernels_signals_pass),
        cmocka_unit_test(an_upper_bound_alone_is_no_pass),
        cmocka_unit_test(a_cpu_shared_with_other_work_gives_no_verdict),
        cmocka_unit_test(counters_held_by_another_program_give_no_verdict),
        cmocka_unit_test(
            light_traffic_from_other_cpus_is_taken_off_and_heavy_traffic_gives_no_verdict),
        cmocka_unit_test(a_workload_that_cannot_be_set_up_is_not_checked),
        cmocka_unit_test(a_core_type_outside_the_affinity_mask_is_not_checked),
        cmocka_unit_test(nohz_full_cpus_run_no_workload_but_their_sockets_memory_is_used),
        cmocka_unit_test(a_chosen_nohz_full_cpu_is_used_only_if_the_configuration_allows_it),
        cmocka_unit_test(json_has_six_digits_null_for_no_figure_and_any_bytes_as_text),
    };

    log_set_level("error");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
