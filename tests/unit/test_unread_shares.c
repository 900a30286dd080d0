/* Sharing out a CPU's unread counts, on figures made by hand. */
#include "tests/support/unit.h"

#include "collector/perf/unread_shares.h"

/* The CPU took 3,000 faults in its unread turns, all in the first cgroup. The second had 640 pages
 * mapped for it, which its tasks count as faults, and no such turn was in the sample. */
UNIT_TEST(pages_mapped_in_turns_that_no_sample_saw_take_no_faults_from_a_neighbour) {
    struct unread_sums sums = {.running_share = 1, .pool = {3000, 8e8}};
    struct observation seen[] = {{700, 1e8}, {0, 1e8}};
    struct cell cells[2] = {0};
    const double unread[] = {3000, 640};
    struct unread_claim claims[2];
    for (int i = 0; i < 2; i++)
        claims[i] = shares_predict(&(struct unread_view){.seen = &seen[i],
                                                         .cell = &cells[i],
                                                         .sums = &sums,
                                                         .unread_ns = 4e8,
                                                         .unread = {unread[i]},
                                                         .own = {seen[i].count}});
    for (int i = 0; i < 2; i++)
        shares_correct(&sums, &claims[i]);
    for (int i = 0; i < 2; i++)
        shares_take(&sums, &claims[i], &seen[i]);
    assert_near(seen[0].count, 3700, 0.005);
    assert_near(seen[0].count + seen[1].count, 3700, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_mapped_in_turns_that_no_sample_saw_take_no_faults_from_a_neighbour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
