/* The cgroups' files, in the formats of kernel/sched/psi.c and mm/memcontrol.c. */
#include "tests/support/unit.h"

#include "collector/cgroupfs/parse.h"

#define assert_exactly(value, expected) assert_near(value, expected, 0)

UNIT_TEST(pressure_is_the_total_of_its_own_line) {
    const char *text = "some avg10=1.50 avg60=0.20 avg300=0.00 total=98765432101\n"
                       "full avg10=0.00 avg60=0.00 avg300=0.00 total=7\n";
    assert_exactly(parse_pressure_us(text, "some"), 98765432101);
    assert_exactly(parse_pressure_us(text, "full"), 7);
    assert_true(isnan(parse_pressure_us("some avg10=0.00 total=5\n", "full")));
    assert_true(isnan(parse_pressure_us("some avg10=0.00\nfull total=5\n", "some")));
}

UNIT_TEST(a_malformed_number_is_no_number) {
    const char *const texts[] = {"",
                                 "some total=",
                                 "some total=-1",
                                 "some total=1x",
                                 "some total= 1",
                                 "some total=1.5",
                                 "awesome total=1",
                                 "some total=18446744073709551615"};
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        assert_true(isnan(parse_pressure_us(texts[i], "some")));
}

UNIT_TEST(v2_keys_are_matched_whole) {
    struct memory_stat stat = parse_memory_stat(
        "inactive_anon 1\nfile_mapped 2\nanon_thp 30\nanon 40\nactive_file 3\nfile 50\n"
        "workingset_refault_anon 6\nworkingset_refault_file 700\nworkingset_activate_file 9\n",
        false);
    assert_exactly(stat.anon_bytes, 40);
    assert_exactly(stat.anon_huge_bytes, 30);
    assert_exactly(stat.file_bytes, 50);
    assert_exactly(stat.refaults, 706);
}

UNIT_TEST(v1_figures_are_those_that_include_descendants) {
    struct memory_stat stat = parse_memory_stat(
        "cache 1\nrss 2\nrss_huge 3\nworkingset_refault_anon 4\nworkingset_refault_file 5\n"
        "total_cache 10\ntotal_rss 20\ntotal_rss_huge 30\ntotal_workingset_refault_anon 40\n"
        "total_workingset_refault_file 50\n",
        true);
    assert_exactly(stat.file_bytes, 10);
    assert_exactly(stat.anon_bytes, 20);
    assert_exactly(stat.anon_huge_bytes, 30);
    assert_exactly(stat.refaults, 90);
}

UNIT_TEST(older_kernels_give_what_they_have) {
    struct memory_stat v2 = parse_memory_stat("anon 1\nfile 2\nworkingset_refault 33\n", false);
    assert_exactly(v2.refaults, 33);
    assert_true(isnan(v2.anon_huge_bytes));
    struct memory_stat v1 = parse_memory_stat("total_cache 1\ntotal_rss 2\n", true);
    assert_exactly(v1.anon_bytes, 2);
    assert_true(isnan(v1.refaults));
}

UNIT_TEST(nodes_are_in_bytes_on_v2_and_in_pages_on_v1) {
    const int nodes[] = {1, 10, 2};
    double bytes[3];
    parse_numa_stat("anon N10=100 N1=20\nfile N10=300 N1=4\nanon_thp N10=9 N1=9 N2=9\n", false,
                    nodes, 3, bytes);
    assert_exactly(bytes[0], 24);
    assert_exactly(bytes[1], 400);
    assert_true(isnan(bytes[2]));
    parse_numa_stat("total=3 N1=1 N10=2\nhierarchical_total=12 N1=5 N10=7\n"
                    "hierarchical_file=3 N1=1 N10=1 N2=1\n",
                    true, nodes, 3, bytes);
    assert_exactly(bytes[0], 5.0 * getpagesize());
    assert_exactly(bytes[1], 7.0 * getpagesize());
    assert_true(isnan(bytes[2]));
}

UNIT_TEST(processes_of_other_namespaces_are_left_out) {
    _cleanup_(buffer_done) struct buffer pids = {0};
    parse_processes("412\n0\n\n97", &pids);
    assert_int_equal(pids.size, 2 * sizeof(pid_t));
    assert_memory_equal(pids.data, ((pid_t[]){412, 97}), pids.size);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pressure_is_the_total_of_its_own_line),
        cmocka_unit_test(a_malformed_number_is_no_number),
        cmocka_unit_test(v2_keys_are_matched_whole),
        cmocka_unit_test(v1_figures_are_those_that_include_descendants),
        cmocka_unit_test(older_kernels_give_what_they_have),
        cmocka_unit_test(nodes_are_in_bytes_on_v2_and_in_pages_on_v1),
        cmocka_unit_test(processes_of_other_namespaces_are_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
