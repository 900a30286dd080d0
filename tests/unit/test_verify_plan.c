/* verify on simulated machines: the daemon's plan, in a cgroup, against each signal alone. */
#include <errno.h>

#include "base/log.h"
#include "tests/support/sim_runner.h"
#include "tests/support/unit.h"

/* Skylake-SP's MEM_LOAD_L3_MISS_RETIRED events, and one that memstall does not know. */
#define LOCAL_DRAM 0x1d3
#define REMOTE_DRAM 0x2d3
#define BRANCHES 0xc4

static const struct sim_machine server = {"skylakex", .sockets = 2, .smt = true, .watchdog = true};

/* Faults go between verify and the simulated kernel. */
static const struct kernel_ops *working;
static struct kernel_ops faulty;
static uint64_t miscounted_event;

static struct kernel_ops *interpose(struct sim_runner *r) {
    struct kernel *kernel = sim_kernel(r->sim);

    working = kernel->ops;
    faulty = *working;
    kernel->ops = &faulty;
    return &faulty;
}

/* As on a counter that cannot count it: alone, the event gets counter 0 and is right. */
static int open_miscounting_in_a_group(struct kernel *k, const struct perf_event_attr *attr,
                                       int cpu, int leader_fd, int cgroup_fd) {
    struct perf_event_attr programmed = *attr;

    if (leader_fd >= 0 && attr->type != PERF_TYPE_SOFTWARE && attr->config == miscounted_event)
        programmed.config = BRANCHES;
    return working->perf_open(k, &programmed, cpu, leader_fd, cgroup_fd);
}

/* The hook never hears that another group is counting. */
static int command_without_rotation(struct kernel *k, int cpu, enum hook_command command,
                                    uint64_t argument) {
    return command == HOOK_ROTATE ? 0 : working->hook_command(k, cpu, command, argument);
}

static const struct check *comparison_of(const struct verify_report *report, int id,
                                         const char *workload) {
    const struct graded_signal *signal = &report->cores[0].signals[id];

    for (size_t i = 0; i < signal->n_comparisons; i++)
        if (strcmp(signal->comparisons[i].workload, workload) == 0)
            return &signal->comparisons[i];
    fail_msg("%s was not compared under %s", signal_definitions[id].name, workload);
    return NULL;
}

static void assert_right_alone(const struct verify_report *report) {
    for (int id = 0; id < SIGNAL_COUNT; id++)
        for (size_t i = 0; i < report->cores[0].signals[id].n_checks; i++)
            assert_int_not_equal(report->cores[0].signals[id].checks[i].verdict, VERDICT_FAIL);
}

UNIT_TEST(every_default_signal_of_a_core_is_compared_while_the_groups_rotate) {
    struct sim_runner r = sim_runner_on(server);
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);
    unsigned n = 0;

    for (int id = 0; id < SIGNAL_COUNT; id++) {
        const struct graded_signal *signal = &report->cores[0].signals[id];
        bool is_planned =
            signal_definitions[id].in_default && signal_definitions[id].scope == SCOPE_CPU;

        assert_int_equal(signal->n_comparisons > 0, is_planned);
        if (id == SIGNAL_MAJOR_PAGE_FAULTS) /* no workload makes it count */
            continue;
        for (size_t i = 0; i < signal->n_comparisons; i++)
            assert_int_equal(signal->comparisons[i].verdict, VERDICT_PASS);
        n += is_planned;
    }
    assert_int_equal(report->n_compared, n);
    const struct check *misses = comparison_of(report, SIGNAL_L3_MISSES, "dram_chase");
    assert_near(misses->measured, 1, 0.01);
    assert_true(misses->coverage > 0.1 && misses->coverage < 0.6);
}

UNIT_TEST(an_event_that_miscounts_only_in_a_group_fails) {
    static const struct {
        uint64_t event;
        int signal;
    } cases[] = {{LOCAL_DRAM, SIGNAL_L3_LOCAL_DRAM_LOADS},
                 {REMOTE_DRAM, SIGNAL_L3_REMOTE_DRAM_LOADS}};

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct sim_runner r = sim_runner_on((struct sim_machine){"skylakex", .sockets = 2});
        miscounted_event = cases[i].event;
        interpose(&r)->perf_open = open_miscounting_in_a_group;
        _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

        assert_right_alone(report);
        assert_verdict(report, 0, cases[i].signal, VERDICT_FAIL);
        assert_verdict(report, 0, SIGNAL_L3_MISSES, VERDICT_PASS);
    }
}

/* Linux lets these events take counters 4 to 7, and Intel does not. With one counter taken, an
 * event alone still gets a right one. */
UNIT_TEST(a_group_that_another_user_pushes_onto_forbidden_counters_fails) {
    struct sim_runner r = sim_runner_on((struct sim_machine){"skylakex", .sockets = 2});
    sim_rival_start(r.sim, sim_cpu_count(r.sim) - 1, SIM_PINNED, 1);
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);
    const struct graded_signal *remote = &report->cores[0].signals[SIGNAL_L3_REMOTE_DRAM_LOADS];

    assert_int_equal(remote->n_checks, 2);
    for (size_t i = 0; i < remote->n_checks; i++)
        assert_int_equal(remote->checks[i].verdict, VERDICT_PASS);
    assert_verdict(report, 0, SIGNAL_L3_REMOTE_DRAM_LOADS, VERDICT_FAIL);
    assert_verdict(report, 0, SIGNAL_INSTRUCTIONS, VERDICT_PASS);
}

UNIT_TEST(a_hook_that_misses_the_rotations_fails) {
    struct sim_runner r = sim_runner_on(server);
    interpose(&r)->hook_command = command_without_rotation;
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

    assert_right_alone(report);
    assert_true(report->totals[VERDICT_FAIL] > 0);
    assert_verdict(report, 0, SIGNAL_INSTRUCTIONS, VERDICT_PASS);
}

UNIT_TEST(a_disagreement_fails_only_if_it_persists_on_a_quiet_cpu) {
    static const struct {
        unsigned disturbed_workers;
        double share;
        enum verify_verdict comparison, signal;
    } cases[] = {{2, 1, VERDICT_PASS, VERDICT_PASS},
                 {3, 1, VERDICT_FAIL, VERDICT_FAIL},
                 {3, 0.5, VERDICT_NOT_CHECKED, VERDICT_PASS}};

    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct sim_runner r = sim_runner_on(server);
        r.disturbed_workers = cases[i].disturbed_workers;
        r.worker_share = cases[i].share;
        _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

        assert_int_equal(comparison_of(report, SIGNAL_CYCLES, "counted_loop")->verdict,
                         cases[i].comparison);
        assert_verdict(report, 0, SIGNAL_CYCLES, cases[i].signal);
    }
}

/* The groups starve beside another user, until the collector has made them smaller. */
UNIT_TEST(a_signal_that_was_starved_for_a_while_is_not_graded_by_what_is_left) {
    struct sim_runner r = sim_runner_on((struct sim_machine){"icelakex"});
    sim_rival_start(r.sim, sim_cpu_count(r.sim) - 1, SIM_PINNED, 3);
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);
    unsigned starved = 0;

    for (int id = 0; id < SIGNAL_COUNT; id++)
        for (size_t i = 0; i < report->cores[0].signals[id].n_comparisons; i++) {
            const struct check *c = &report->cores[0].signals[id].comparisons[i];

            if (strstr(c->reason, "starved"))
                starved++;
            else if (c->min > 0)
                assert_near(c->measured, c->alone, 0.05);
        }
    assert_true(starved > 0);
}

/* Smaller groups leave the stalls in the group of a signal that had been starved. That group's
 * counted time since the start would give them a coverage of a third. */
UNIT_TEST(a_signal_that_moves_to_another_group_keeps_its_own_coverage) {
    struct sim_runner r = sim_runner_on((struct sim_machine){"neoverse-n1"});
    sim_rival_start(r.sim, sim_cpu_count(r.sim) - 1, SIM_PINNED, 3);
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);
    const struct check *stalls = comparison_of(report, SIGNAL_DISPATCH_STALL_CYCLES, "dram_chase");

    assert_int_equal(stalls->verdict, VERDICT_PASS);
    assert_near(stalls->coverage, 0.55, 0.2);
}

static void assert_nothing_compared(struct sim_runner *r, const char *reason) {
    _cleanup_free_ struct verify_report *report = sim_runner_verify(r);
    const struct check *c = comparison_of(report, SIGNAL_L3_MISSES, "dram_chase");

    assert_int_equal(c->verdict, VERDICT_NOT_CHECKED);
    assert_non_null(strstr(c->reason, reason));
    assert_int_equal(report->n_compared, 0);
    assert_int_equal(report->totals[VERDICT_FAIL], 0);
    assert_verdict(report, 0, SIGNAL_L3_MISSES, VERDICT_PASS);
}

UNIT_TEST(without_bpf_or_a_cgroup_it_says_so) {
    struct sim_runner r = sim_runner_on(server);
    sim_faults(r.sim)->bpf_error = -EPERM;
    assert_nothing_compared(&r, "BPF");

    r = sim_runner_on(server);
    r.refuses_cgroups = true;
    assert_nothing_compared(&r, "no cgroup may be made");

    r = sim_runner_on((struct sim_machine){.cgroups = SIM_CGROUP_NONE});
    assert_nothing_compared(&r, "neither cgroup v2 nor");
}

UNIT_TEST(a_configuration_sets_the_plan_but_cannot_hide_the_cgroup) {
    struct sim_runner r = sim_runner_on(server);
    r.config = "signals: [full]\n"
               "cgroups: {mode: off, include: [/system.slice], exclude: ['/mem*'], min_age: 1h}\n";
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);

    assert_int_equal(comparison_of(report, SIGNAL_STORES, "counted_loop")->verdict, VERDICT_PASS);
    assert_int_equal(report->totals[VERDICT_FAIL], 0);
}

UNIT_TEST(only_hardware_signals_count_as_hardware_checked) {
    struct sim_runner r = sim_runner_on((struct sim_machine){.no_pmu = true, .no_uncore = true});
    _cleanup_free_ struct verify_report *without = sim_runner_verify(&r);
    r = sim_runner_on(server);
    _cleanup_free_ struct verify_report *with = sim_runner_verify(&r);

    assert_int_equal(without->n_hardware_checked, 0);
    assert_int_equal(with->n_hardware_checked,
                     with->totals[VERDICT_PASS] - without->totals[VERDICT_PASS]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_default_signal_of_a_core_is_compared_while_the_groups_rotate),
        cmocka_unit_test(an_event_that_miscounts_only_in_a_group_fails),
        cmocka_unit_test(a_group_that_another_user_pushes_onto_forbidden_counters_fails),
        cmocka_unit_test(a_hook_that_misses_the_rotations_fails),
        cmocka_unit_test(a_disagreement_fails_only_if_it_persists_on_a_quiet_cpu),
        cmocka_unit_test(a_signal_that_was_starved_for_a_while_is_not_graded_by_what_is_left),
        cmocka_unit_test(a_signal_that_moves_to_another_group_keeps_its_own_coverage),
        cmocka_unit_test(without_bpf_or_a_cgroup_it_says_so),
        cmocka_unit_test(a_configuration_sets_the_plan_but_cannot_hide_the_cgroup),
        cmocka_unit_test(only_hardware_signals_count_as_hardware_checked),
    };

    log_set_level("error");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
