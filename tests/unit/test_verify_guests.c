/* verify in simulated virtual machines, where a signal has no series until its events have counted.
 */
#include "base/log.h"
#include "tests/support/sim_runner.h"
#include "tests/support/unit.h"

static struct sim_runner runner_in_guest(const char *model, unsigned sockets) {
    return sim_runner_on(
        (struct sim_machine){model, .sockets = sockets, .guest = true, .no_uncore = true});
}

UNIT_TEST(a_guest_gets_the_verdicts_of_the_same_machine_without_a_hypervisor) {
    static const char *const models[] = {"skylakex", "sapphirerapids", "amdzen4"};

    for (size_t m = 0; m < ARRAY_SIZE(models); m++)
        for (unsigned sockets = 1; sockets <= 2; sockets++) {
            struct sim_runner r = sim_runner_on(
                (struct sim_machine){models[m], .sockets = sockets, .no_uncore = true});
            _cleanup_free_ struct verify_report *metal = sim_runner_verify(&r);
            r = runner_in_guest(models[m], sockets);
            _cleanup_free_ struct verify_report *guest = sim_runner_verify(&r);

            assert_true(guest->under_hypervisor);
            for (int id = 0; id < SIGNAL_COUNT; id++)
                assert_verdict(guest, 0, id, metal->cores[0].signals[id].verdict);
            assert_int_equal(guest->totals[VERDICT_FAIL], 0);
            assert_int_equal(guest->n_compared, metal->n_compared);
        }
}

UNIT_TEST(a_filtered_signal_fails_and_the_others_are_still_compared) {
    struct sim_runner r = runner_in_guest("sapphirerapids", 1);
    sim_filter_signal(r.sim, SIGNAL_L3_MISSES);
    sim_filter_signal(r.sim, SIGNAL_L3_LOCAL_DRAM_LOADS);
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);
    const struct graded_signal *l2 = &report->cores[0].signals[SIGNAL_L2_MISSES];

    assert_verdict(report, 0, SIGNAL_L3_MISSES, VERDICT_FAIL);
    assert_verdict(report, 0, SIGNAL_L3_LOCAL_DRAM_LOADS, VERDICT_FAIL);
    assert_verdict(report, 0, SIGNAL_L3_REMOTE_DRAM_LOADS, VERDICT_NOT_CHECKED);
    assert_verdict(report, 0, SIGNAL_L3_ACCESSES, VERDICT_FAIL); /* hits plus misses */
    assert_int_equal(report->totals[VERDICT_FAIL], 3);
    assert_int_equal(l2->n_comparisons, 1);
    assert_int_equal(l2->comparisons[0].verdict, VERDICT_PASS);
}

UNIT_TEST(a_guest_with_few_counters_passes) {
    struct sim_runner r =
        sim_runner_on((struct sim_machine){"neoverse-n1", .guest = true, .counters = 2});
    _cleanup_free_ struct verify_report *report = sim_runner_verify(&r);
    const struct graded_signal *l3 = &report->cores[0].signals[SIGNAL_L3_MISSES];

    assert_int_equal(report->totals[VERDICT_FAIL], 0);
    assert_int_equal(l3->n_comparisons, 1);
    assert_int_equal(l3->comparisons[0].verdict, VERDICT_PASS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_guest_gets_the_verdicts_of_the_same_machine_without_a_hypervisor),
        cmocka_unit_test(a_filtered_signal_fails_and_the_others_are_still_compared),
        cmocka_unit_test(a_guest_with_few_counters_passes),
    };

    log_set_level("error");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
