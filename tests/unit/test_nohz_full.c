/* Nothing is opened on a nohz_full CPU, and nothing interrupts it, unless the user asks. */
#include "tests/support/planned.h"
#include "tests/support/rig.h"
#include "tests/support/unit.h"

#define NOHZ_FULL "/sys/devices/system/cpu/nohz_full"

UNIT_TEST(a_busy_nohz_full_cpu_is_never_interrupted) {
    RIG("skylakex", .cores = 4);
    sim_write_file(sim, NOHZ_FULL, "2-3\n");
    rig_keep_busy(rig);
    rig_start(rig, "{}");
    rig_run(rig, 5);
    for (int cpu = 0; cpu < 4; cpu++) {
        assert_int_equal(sim_cpu_stats(sim, cpu).events > 0, cpu < 2);
        assert_int_equal(sim_cpu_stats(sim, cpu).interrupts > 0, cpu < 2);
    }
}

UNIT_TEST(the_exclude_list_holds_when_they_are_asked_for) {
    RIG("skylakex", .cores = 4);
    sim_write_file(sim, NOHZ_FULL, "2-3\n");
    rig_start(rig, "cpus: {include_nohz_full: true, exclude: 3}");
    rig_run(rig, 1);
    for (int cpu = 0; cpu < 4; cpu++)
        assert_int_equal(sim_cpu_stats(sim, cpu).events > 0, cpu < 3);
}

UNIT_TEST(no_socket_is_read_through_one) {
    PLANNED(p, "skylakex", .sockets = 2);
    sim_write_file(p.sim, NOHZ_FULL, "1-3\n");
    planned_make(&p, NULL, "{}");
    assert_int_equal(planned_source(&p, "dram_read_bytes")->status, STATUS_UNSUPPORTED);
    assert_says(planned_source(&p, "dram_read_bytes")->reason, "cpus.include_nohz_full");
    assert_int_equal(p.plan->n_uncore, 0);
    planned_make(&p, NULL, "cpus: {include_nohz_full: true}");
    assert_int_equal(planned_source(&p, "dram_read_bytes")->status, STATUS_COUNTING);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_busy_nohz_full_cpu_is_never_interrupted),
        cmocka_unit_test(the_exclude_list_holds_when_they_are_asked_for),
        cmocka_unit_test(no_socket_is_read_through_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
