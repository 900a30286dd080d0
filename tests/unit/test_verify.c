/* verify on simulated machines, whose runner plays each job as an ideal core would. */
#include <errno.h>
#include <stdio.h>

#include "base/log.h"
#include "collector/verify/verify.h"
#include "tests/sim/internal.h"
#include "tests/support/unit.h"

#define GHZ 2.6
#define FILL_BUFFERS 12
#define TLB_ENTRIES 2048

struct player {
    struct runner runner;
    struct sim *sim;
    struct job job;
    int wrong_signal; /* the hardware sees `wrong_factor` times as many of these */
    double wrong_factor;
    double own_share;
    bool refuses_memory;
    unsigned prepared;
};

/* The simulated caches hold 32 KiB, 1 MiB and 32 MiB. */
static void play_chase(const struct player *p, double *each) {
    static const double latencies[] = {5, 14, 50, 250};
    const struct job *job = &p->job;
    bool handover = job->kind == JOB_HANDOVER;
    int level =
        handover ? 3 : (job->size > 32 << 10) + (job->size > 1 << 20) + (job->size > 32 << 20);
    bool far = job->node >= 0 && job->node != sim_place(p->sim, job->cpu)->node;
    double cycles = each[SIGNAL_CYCLES] = latencies[level] / MIN(job->chains, FILL_BUFFERS);

    each[SIGNAL_L1D_MISSES] = level >= 1;
    each[SIGNAL_L2_MISSES] = each[SIGNAL_L3_ACCESSES] = level >= 2;
    each[SIGNAL_L3_MISSES] = level == 3;
    each[handover ? SIGNAL_L3_REMOTE_CACHE_LOADS
         : far    ? SIGNAL_L3_REMOTE_DRAM_LOADS
                  : SIGNAL_L3_LOCAL_DRAM_LOADS] = level == 3;
    each[far ? SIGNAL_DRAM_REMOTE_REQUESTS : SIGNAL_DRAM_LOCAL_REQUESTS] = level == 3;
    each[SIGNAL_DISPATCH_STALL_CYCLES] = cycles - 1;
    for (int missed = 0; missed <= level && level > 0; missed++)
        each[SIGNAL_MEMORY_STALL_CYCLES + missed] = cycles * (0.95 - 0.05 * missed);
    each[SIGNAL_FILL_BUFFER_BUSY_CYCLES] = level >= 1 ? cycles : 0;
    each[SIGNAL_FILL_BUFFER_OCCUPANCY_CYCLES] = level >= 1 ? latencies[level] : 0;
    each[SIGNAL_FILL_BUFFER_FULL_CYCLES] = job->chains > FILL_BUFFERS ? cycles * 0.8 : 0;
}

/* What one operation does. */
static void play(const struct player *p, double *each) {
    each[SIGNAL_CYCLES] = 40;
    each[SIGNAL_INSTRUCTIONS] = 5;
    switch (p->job.kind) {
    case JOB_LOOP:
        each[SIGNAL_CYCLES] = 3;
        each[SIGNAL_INSTRUCTIONS] = 8;
        each[SIGNAL_LOADS] = 4;
        each[SIGNAL_STORES] = 2;
        each[SIGNAL_L1D_ACCESSES] = 6;
        break;
    case JOB_CHASE:
    case JOB_HANDOVER:
        play_chase(p, each);
        break;
    case JOB_TLB_SWEEP:
        each[p->job.size > TLB_ENTRIES ? SIGNAL_DTLB_MISSES : SIGNAL_DTLB_L2_HITS] = 1;
        each[SIGNAL_DTLB_WALK_CYCLES] = 28 * each[SIGNAL_DTLB_MISSES];
        break;
    case JOB_JUMPS:
        each[SIGNAL_L1I_MISSES] = each[SIGNAL_ITLB_MISSES] = 1;
        break;
    case JOB_COPY:
        each[SIGNAL_DRAM_READ_BYTES] = each[SIGNAL_DRAM_WRITE_BYTES] = JOB_LINE_BYTES;
        each[SIGNAL_SHARED_L3_ACCESSES] = each[SIGNAL_SHARED_L3_MISSES] = 1;
        each[SIGNAL_DRAM_LOCAL_REQUESTS] = 2;
        break;
    case JOB_TOUCH:
        each[SIGNAL_PAGE_FAULTS] = 1;
        each[SIGNAL_CYCLES] = 2600;
        break;
    case JOB_PING_PONG:
    case JOB_HOP:
        each[SIGNAL_MIGRATIONS] = p->job.kind == JOB_HOP;
        each[SIGNAL_CYCLES] = 26000;
        break;
    }
    each[SIGNAL_DISPATCH_CYCLES] = each[SIGNAL_CYCLES];
}

static int run(struct runner *runner, double *own_share) {
    struct player *p = (struct player *)runner;
    const struct sim_work work = {.cpu = p->job.cpu};
    double each[SIGNAL_COUNT] = {0};

    play(p, each);
    double ns = each[SIGNAL_CYCLES] / GHZ;
    each[p->wrong_signal] *= p->wrong_factor;
    struct sim_task *task = p->job.kind == JOB_PING_PONG
                                ? sim_spawn_storm(p->sim, &work, &work, (uint64_t)(ns / 2))
                                : sim_spawn(p->sim, &work);
    for (int signal = 0; signal < SIGNAL_COUNT; signal++)
        task->rates[signal] = each[signal] / ns;
    sim_advance(p->sim, (uint64_t)(ns * (double)p->job.operations));
    sim_task_exit(p->sim, task);
    *own_share = p->own_share;
    return 0;
}

static int prepare(struct runner *runner, const struct job *job, struct problem *problem) {
    struct player *p = (struct player *)runner;

    assert_true(cpuset_has(&runner->cpus, job->cpu));
    assert_int_equal(p->prepared++, 0);
    p->job = *job;
    return p->refuses_memory && job->size ? problem_set(problem, -ENOMEM, "no memory") : 0;
}

static void release(struct runner *runner) {
    ((struct player *)runner)->prepared--;
}

static void rest(struct runner *runner, uint64_t ns) {
    sim_advance(((struct player *)runner)->sim, ns);
}

static void claim(__attribute__((unused)) struct runner *runner,
                  __attribute__((unused)) bool claimed) {
}

static struct player player_on(struct sim_machine machine) {
    struct player p = {
        {.prepare = prepare, .release = release, .run = run, .rest = rest, .claim = claim},
        sim_new(&machine),
        .wrong_factor = 1,
        .own_share = 1};

    sim_write_file(p.sim, "/proc/meminfo", "MemTotal: 67108864 kB\nMemAvailable:   33554432 kB\n");
    for (int cpu = 0; cpu < sim_cpu_count(p.sim); cpu++)
        cpuset_add(&p.runner.cpus, cpu);
    return p;
}

/* Frees the machine too. */
static struct verify_report *verify(struct player *p) {
    _cleanup_(config_freep) struct config *config = NULL;
    struct verify_report *report = NULL;
    struct problem problem;

    assert_int_equal(config_load(NULL, &config, &problem), 0);
    if (verify_run(sim_kernel(p->sim), &p->runner, config, &report, &problem) < 0)
        fail_msg("%s", problem.text);
    assert_int_equal(p->prepared, 0);
    assert_int_equal(sim_open_descriptors(p->sim), 0);
    sim_free(p->sim);
    return report;
}

static void assert_verdict(const struct verify_report *report, size_t core, int signal,
                           enum verdict wanted) {
    _cleanup_(buffer_done) struct buffer table = {0};

    if (report->cores[core].signals[signal].verdict == wanted)
        return;
    verify_format_table(report, &table);
    fputs(table.data, stderr);
    fail_msg("%s on %s has the wrong verdict", signal_definitions[signal].name,
             report->cores[core].microarch);
}

static const struct sim_machine server = {"skylakex", .sockets = 2, .smt = true, .watchdog = true};

UNIT_TEST(an_honest_pmu_passes_every_signal_that_it_has) {
    for (size_t m = 0; sim_model_name(m); m++) {
        const char *model = sim_model_name(m);
        bool desktop = strcmp(model, "haswell") == 0 || strcmp(model, "skylake") == 0 ||
                       strncmp(model, "alderlake", 9) == 0;
        struct player p = player_on((struct sim_machine){model, .sockets = desktop ? 1 : 2});
        _cleanup_free_ struct verify_report *report = verify(&p);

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
        struct player p = player_on(server);
        sim_faults(p.sim)->count_factor = factors[i];
        _cleanup_free_ struct verify_report *report = verify(&p);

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
        struct player p =
            player_on((struct sim_machine){models[id >= SIGNAL_DRAM_LOCAL_REQUESTS], .sockets = 2});
        p.wrong_signal = id;
        p.wrong_factor = 0;
        _cleanup_free_ struct verify_report *report = verify(&p);

        assert_verdict(report, 0, id,
                       id == SIGNAL_MAJOR_PAGE_FAULTS ? VERDICT_NOT_CHECKED : VERDICT_FAIL);
        assert_verdict(report, 0, SIGNAL_INSTRUCTIONS, VERDICT_PASS);
    }
}

UNIT_TEST(a_socket_counted_twice_fails) {
    struct player p = player_on(server);
    p.wrong_signal = SIGNAL_DRAM_READ_BYTES;
    p.wrong_factor = 2;
    _cleanup_free_ struct verify_report *report = verify(&p);

    assert_verdict(report, 0, SIGNAL_DRAM_READ_BYTES, VERDICT_FAIL);
    assert_int_equal(report->totals[VERDICT_FAIL], 1);
}

UNIT_TEST(without_a_pmu_only_the_kernels_signals_pass) {
    struct player p = player_on((struct sim_machine){.no_pmu = true, .no_uncore = true});
    _cleanup_free_ struct verify_report *report = verify(&p);

    assert_verdict(report, 0, SIGNAL_PAGE_FAULTS, VERDICT_PASS);
    assert_int_equal(report->totals[VERDICT_PASS], 3);
    assert_int_equal(report->totals[VERDICT_NOT_CHECKED], SIGNAL_COUNT - 3);
}

UNIT_TEST(an_upper_bound_alone_is_no_pass) {
    struct player p = player_on((struct sim_machine){"skylakex", .sockets = 1});
    _cleanup_free_ struct verify_report *report = verify(&p);
    const struct graded_signal *remote = &report->cores[0].signals[SIGNAL_L3_REMOTE_DRAM_LOADS];

    assert_verdict(report, 0, SIGNAL_L3_REMOTE_DRAM_LOADS, VERDICT_NOT_CHECKED);
    assert_string_equal(remote->reason, "there is no other socket");
    assert_true(remote->checks[0].measured < 0.01);
    assert_int_equal(remote->checks[0].verdict, VERDICT_NOT_CHECKED);
}

UNIT_TEST(a_cpu_shared_with_other_work_gives_no_verdict) {
    struct player p = player_on(server);
    p.own_share = 0.5;
    _cleanup_free_ struct verify_report *report = verify(&p);

    assert_verdict(report, 0, SIGNAL_INSTRUCTIONS, VERDICT_NOT_CHECKED);
    assert_non_null(strstr(report->cores[0].signals[SIGNAL_INSTRUCTIONS].reason, "taskset"));
    assert_int_equal(report->totals[VERDICT_FAIL], 0);
}

UNIT_TEST(counters_held_by_another_program_give_no_verdict) {
    struct player p = player_on(server);
    sim_rival_start(p.sim, sim_cpu_count(p.sim) - 1, SIM_PINNED, SIM_ALL);
    _cleanup_free_ struct verify_report *report = verify(&p);

    assert_verdict(report, 0, SIGNAL_L3_MISSES, VERDICT_NOT_CHECKED);
    assert_int_equal(report->totals[VERDICT_FAIL], 0);
}

UNIT_TEST(light_traffic_from_other_cpus_is_taken_off_and_heavy_traffic_gives_no_verdict) {
    for (int heavy = 0; heavy < 2; heavy++) {
        struct player p = player_on(server);
        sim_spawn(p.sim, &(struct sim_work){.cpu = 0, .profile.l3_mpki = heavy ? 20 : 2});
        _cleanup_free_ struct verify_report *report = verify(&p);

        assert_verdict(report, 0, SIGNAL_DRAM_READ_BYTES,
                       heavy ? VERDICT_NOT_CHECKED : VERDICT_PASS);
        if (!heavy)
            assert_near(report->cores[0].signals[SIGNAL_DRAM_READ_BYTES].checks[0].measured,
                        JOB_LINE_BYTES, 0.01);
    }
}

UNIT_TEST(a_workload_that_cannot_be_set_up_is_not_checked) {
    struct player p = player_on(server);
    p.refuses_memory = true;
    _cleanup_free_ struct verify_report *report = verify(&p);

    assert_verdict(report, 0, SIGNAL_INSTRUCTIONS, VERDICT_PASS);
    assert_string_equal(report->cores[0].signals[SIGNAL_L3_MISSES].reason, "no memory");
}

UNIT_TEST(a_core_type_outside_the_affinity_mask_is_not_checked) {
    struct player p = player_on((struct sim_machine){"alderlake-p"});
    for (int cpu = 0; cpu < sim_cpu_count(p.sim); cpu++)
        if (sim_place(p.sim, cpu)->core_type == 1)
            cpuset_remove(&p.runner.cpus, cpu);
    _cleanup_free_ struct verify_report *report = verify(&p);

    assert_int_equal(report->n_cores, 2);
    for (size_t core = 0; core < 2; core++)
        assert_verdict(report, core, SIGNAL_INSTRUCTIONS,
                       strcmp(report->cores[core].microarch, "alderlake-p") == 0
                           ? VERDICT_PASS
                           : VERDICT_NOT_CHECKED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_honest_pmu_passes_every_signal_that_it_has),
        cmocka_unit_test(a_pmu_that_miscounts_fails),
        cmocka_unit_test(no_dead_counter_passes),
        cmocka_unit_test(a_socket_counted_twice_fails),
        cmocka_unit_test(without_a_pmu_only_the_kernels_signals_pass),
        cmocka_unit_test(an_upper_bound_alone_is_no_pass),
        cmocka_unit_test(a_cpu_shared_with_other_work_gives_no_verdict),
        cmocka_unit_test(counters_held_by_another_program_give_no_verdict),
        cmocka_unit_test(
            light_traffic_from_other_cpus_is_taken_off_and_heavy_traffic_gives_no_verdict),
        cmocka_unit_test(a_workload_that_cannot_be_set_up_is_not_checked),
        cmocka_unit_test(a_core_type_outside_the_affinity_mask_is_not_checked),
    };

    log_set_level("error");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
