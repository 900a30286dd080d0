/* The real workloads, on this machine: most hosts that run the tests have no PMU to ask for them.
 */
#include <sched.h>
#include <sys/resource.h>

#include "cmd/verify/loops.h"
#include "cmd/verify/runner.h"
#include "tests/support/unit.h"

#define RING_BYTES (1 << 20)
#define RING_NODES (RING_BYTES / JOB_NODE_BYTES)

UNIT_TEST(a_ring_visits_every_node_once_and_no_stride_repeats) {
    _cleanup_free_ char *memory = malloc(RING_BYTES);
    bool seen[RING_NODES] = {0};
    unsigned repeats = 0;
    ptrdiff_t stride = 0;
    void *cursor;

    loop_link(memory, RING_BYTES, &cursor, 1);
    for (int i = 0; i < RING_NODES; i++) {
        char *from = cursor;

        assert_false(seen[(from - memory) / JOB_NODE_BYTES]);
        seen[(from - memory) / JOB_NODE_BYTES] = true;
        loop_chase(&cursor, 1, 1);
        repeats += stride == (char *)cursor - from;
        stride = (char *)cursor - from;
    }
    assert_ptr_equal(cursor, memory);
    assert_true(repeats < RING_NODES / 100);
}

UNIT_TEST(parallel_chains_start_evenly_spaced) {
    _cleanup_free_ char *memory = malloc(RING_BYTES);
    void *cursors[4], *starts[4];

    loop_link(memory, RING_BYTES, cursors, 4);
    memcpy(starts, cursors, sizeof(starts));
    loop_chase(cursors, 4, RING_NODES);
    for (int chain = 0; chain < 4; chain++)
        assert_ptr_equal(cursors[chain], starts[(chain + 1) % 4]);
}

UNIT_TEST(a_read_visits_each_line_once) {
    const char lines[4][JOB_LINE_BYTES] = {{1, 16}, {2, 16}, {4, 16}, {8, 16}};

    assert_int_equal(loop_read((const char *)lines, sizeof(lines)), 15);
}

UNIT_TEST(a_copy_arrives) {
    _Alignas(JOB_LINE_BYTES) char from[256], to[256] = {0};

    for (size_t i = 0; i < sizeof(from); i++)
        from[i] = (char)i;
    loop_copy(to, from, sizeof(from));
    assert_memory_equal(to, from, sizeof(from));
}

static long faults(void) {
    struct rusage usage;

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

UNIT_TEST(every_job_runs_and_leaves_the_scheduling_as_it_was) {
    static const struct job jobs[] = {{JOB_LOOP, 1000},
                                      {JOB_CHASE, 6000, RING_BYTES, 6},
                                      {JOB_HANDOVER, 1024, 65536},
                                      {JOB_TLB_SWEEP, 256, 256},
                                      {JOB_JUMPS, 512, 256},
                                      {JOB_READ, 2048, 65536},
                                      {JOB_COPY, 2048, 65536},
                                      {JOB_TOUCH, 2048},
                                      {JOB_PING_PONG, 10},
                                      {JOB_HOP, 10}};
    _cleanup_free_ struct runner *runner = NULL, *afterwards = NULL;
    int policy = sched_getscheduler(0);

    assert_int_equal(runner_new_native(&runner), 0);
    for (size_t i = 0; i < ARRAY_SIZE(jobs); i++) {
        struct job job = jobs[i];
        double cpu_share = 0;

        job.cpu = job.other_cpu = cpuset_next(&runner->cpus, 0);
        job.node = -1;
        assert_int_equal(runner->prepare(runner, &job, NULL), 0);
        assert_int_equal(sched_getcpu(), job.cpu);
        long before = faults();
        runner->set_priority(runner, JOB_PRIORITY);
        assert_int_equal(runner->run(runner, &cpu_share), 0);
        runner->set_priority(runner, 0);
        assert_true(cpu_share > 0);
        /* Each operation of these is the first use of a small page. */
        if (job.kind == JOB_TLB_SWEEP || job.kind == JOB_TOUCH)
            assert_true(faults() - before >= (long)job.operations);
        runner->release(runner);
    }
    assert_int_equal(sched_getscheduler(0), policy);
    assert_int_equal(runner_new_native(&afterwards), 0);
    assert_memory_equal(&afterwards->cpus, &runner->cpus, sizeof(runner->cpus));
}

UNIT_TEST(a_missing_numa_node_is_named) {
    _cleanup_free_ struct runner *runner = NULL;
    struct problem problem;

    assert_int_equal(runner_new_native(&runner), 0);
    struct job job = {JOB_CHASE, 1, RING_BYTES, 1, cpuset_next(&runner->cpus, 0), .node = 1000};
    assert_true(runner->prepare(runner, &job, &problem) < 0);
    assert_non_null(strstr(problem.text, "NUMA node 1000"));
    runner->release(runner);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_visits_every_node_once_and_no_stride_repeats),
        cmocka_unit_test(parallel_chains_start_evenly_spaced),
        cmocka_unit_test(a_read_visits_each_line_once),
        cmocka_unit_test(a_copy_arrives),
        cmocka_unit_test(every_job_runs_and_leaves_the_scheduling_as_it_was),
        cmocka_unit_test(a_missing_numa_node_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
