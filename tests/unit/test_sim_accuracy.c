/* The error of a multiplexed count for a bursty cgroup. `make accuracy` prints the whole table. */
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>

#include "tests/support/rig.h"

#define L3_MISS 0x20d1

struct errors {
    double coverage, mean, bias, worst, wall_time_mean;
};

/* With one counter, each of these signals is a group. */
static struct errors measure(unsigned groups, unsigned seconds, unsigned runs) {
    static const char *const signals[] = {"l3_misses",
                                          "l1d_misses",
                                          "l2_misses",
                                          "l1i_misses",
                                          "itlb_misses",
                                          "memory_stall_cycles",
                                          "l2_miss_stall_cycles",
                                          "l3_miss_stall_cycles",
                                          "fill_buffer_full_cycles",
                                          "l1d_miss_stall_cycles"};
    _cleanup_(buffer_done) struct buffer list = {0};
    for (unsigned i = 0; i < groups; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", signals[i]);

    struct errors e = {0};
    for (unsigned run = 0; run < runs; run++) {
        RIG("skylakex", .cores = 1, .no_uncore = true, .seed = run);
        sim_advance(sim, run); /* the sampler seeds its jitter with the time */
        sim_watch_event(sim, L3_MISS);
        sim_spawn(sim, &(struct sim_work){"/bursty", .burst_ns = NS_PER_MS, .busy = 0.05,
                                          .variation = 0.3});
        rig_start(rig, "{max_counters: 1, signals: [%s]}", list.data);
        rig_run(rig, seconds);
        double truth = sim_true_cgroup(sim, "/bursty", SIM_ALL, SIGNAL_L3_MISSES);
        struct count value = rig_cgroup(rig, "/bursty", "l3_misses");
        double error = value.total / truth - 1;
        e.coverage += value.counted_seconds / rig_cgroup_seconds(rig, "/bursty") / runs;
        e.mean += fabs(error) / runs;
        e.bias += error / runs;
        e.worst = MAX(e.worst, fabs(error));
        e.wall_time_mean += fabs(sim_wall_time_estimate(sim, "/bursty", 0) / truth - 1) / runs;
    }
    return e;
}

UNIT_TEST(at_a_third_of_coverage_the_error_is_under_two_percent) {
    struct errors e = measure(3, 15, 50);
    print_message("mean error %.2f%%; scaled by wall time, %.2f%%\n", 100 * e.mean,
                  100 * e.wall_time_mean);
    assert_near(e.coverage, 1.0 / 3, 0.05);
    assert_true(e.mean < 0.02);
    assert_true(fabs(e.bias) < 0.005);
    assert_true(e.wall_time_mean > 2 * e.mean);
}

static void print_table(void) {
    static const unsigned groups[] = {1, 2, 3, 5, 10};
    puts("| Coverage | Mean error over 15 s | Worst | Bias | Scaled by wall time | Mean over 60 s "
         "|");
    puts("|---:|---:|---:|---:|---:|---:|");
    for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
        struct errors e = measure(groups[i], 15, 200);
        printf("| %.0f%% | %.1f%% | %.1f%% | %+.1f%% | %.1f%% | %.1f%% |\n", 100 * e.coverage,
               100 * e.mean, 100 * e.worst, 100 * e.bias, 100 * e.wall_time_mean,
               100 * measure(groups[i], 60, 200).mean);
    }
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--table") == 0) {
        print_table();
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_a_third_of_coverage_the_error_is_under_two_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
