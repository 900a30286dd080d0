/* Sharing out a CPU's unread counts, on figures made by hand. */
#include "tests/support/unit.h"

#include "collector/perf/attribution/unread_shares.h"

/* The CPU took 3,000 faults in its unread runs, all in the first cgroup. The second had 640 pages
 * mapped for it, which its tasks count as faults, and no such run was in the sample. */
UNIT_TEST(pages_mapped_in_runs_that_no_sample_saw_take_no_faults_from_a_neighbour) {
    struct unread_sums sums = {.running_share = 1, .pool = {3000, 8e8}};
    struct observation seen[] = {{700, 1e8}, {0, 1e8}};
    struct total totals[2] = {0};
    const double unread[] = {3000, 640};
    struct prediction predictions[2];
    for (int i = 0; i < 2; i++)
        predictions[i] = shares_predict(&(struct unread_runs){.seen = &seen[i],
                                                              .total = &totals[i],
                                                              .sums = &sums,
                                                              .unread_ns = 4e8,
                                                              .unread = {unread[i]},
                                                              .read = {seen[i].count}});
    for (int i = 0; i < 2; i++)
        shares_correct(&sums, &predictions[i]);
    for (int i = 0; i < 2; i++)
        shares_take(&sums, &predictions[i], &seen[i]);
    assert_near(seen[0].count, 3700, 0.005);
    assert_near(seen[0].count + seen[1].count, 3700, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_mapped_in_runs_that_no_sample_saw_take_no_faults_from_a_neighbour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
