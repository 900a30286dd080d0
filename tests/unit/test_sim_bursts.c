/* Bursts, migrations and changing ratios, with three rotating groups. Run with --table, this prints
 * the figures of docs/limits.md. */
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "tests/support/rig.h"

#define THREE_GROUPS "{max_counters: 1, signals: [l3_misses, l2_misses, itlb_misses, page_faults]}"

struct errors {
    double bias, mean, worst;
};

/* Of l3_misses, which rotates, and of cycles, which do not. */
struct outcome {
    struct errors steady, bursty, steady_cycles, bursty_cycles;
};

static double between(uint64_t *seed, double low, double high) {
    return low * pow(high / low, random_unit(seed));
}

static void note(struct errors *e, struct rig *rig, const char *path, enum signal_id id,
                 unsigned runs) {
    double error = rig_cgroup(rig, path, signal_definitions[id].name).total /
                       sim_true_cgroup(rig->sim, path, SIM_ALL, id) -
                   1;
    assert_true(isfinite(error));
    e->bias += error / runs;
    e->mean += fabs(error) / runs;
    e->worst = MAX(e->worst, fabs(error));
}

/* Spikes of 0.1 to 100 ms, at least one in 10 s, that hold most of the cgroup's misses. */
static struct sim_spike draw_spike(uint64_t *seed, double busy) {
    double ns = between(seed, 1e5, 1e8), gap_ns = between(seed, MAX(5e7, 5 * ns), 1e10);
    return (struct sim_spike){(uint64_t)ns, (uint64_t)gap_ns, MAX(4 * busy * gap_ns / ns, 20)};
}

static struct sim_profile bursty_profile(const struct sim_spike *spike) {
    return (struct sim_profile){1, 40 / spike->factor, 8 / spike->factor, 0.2, 5e5 / spike->factor};
}

/* Two cgroups trade one CPU. A reading takes four counters. */
static void spawn_pair(struct sim *sim, uint64_t seed, double shortest_ns, uint64_t read_cost_ns,
                       bool is_spread) {
    double run_ns = between(&seed, shortest_ns, 1e6);
    struct sim_spike spike = draw_spike(&seed, 0.5);
    spike.is_spread = is_spread;
    sim_faults(sim)->read_cost_ns = read_cost_ns;
    sim_spawn_storm(sim, &(struct sim_work){"/steady", 0, {1.4, 1}, .has_uneven_runs = true},
                    &(struct sim_work){"/bursty", 0, bursty_profile(&spike),
                                       .has_uneven_runs = true, .spike = spike},
                    (uint64_t)run_ns);
}

static void spawn_storm(struct sim *sim, uint64_t seed) {
    spawn_pair(sim, seed, 3e3, 150, false);
}

static void spawn_spread_storm(struct sim *sim, uint64_t seed) {
    spawn_pair(sim, seed, 3e3, 150, true);
}

/* Where a hypervisor traps each read, longer runs exhaust the budget. They are also much quicker
 * to simulate. */
static void spawn_trapped_storm(struct sim *sim, uint64_t seed) {
    spawn_pair(sim, seed, 1e5, 1500, false);
}

static void spawn_nested_storm(struct sim *sim, uint64_t seed) {
    spawn_pair(sim, seed, 2e5, 10000, false);
}

/* A service that wakes briefly, and whose spikes make up much of its time, on a calm CPU. */
static void spawn_waker(struct sim *sim, uint64_t seed) {
    struct sim_spike spike = draw_spike(&seed, 0.02);
    sim_spawn(sim, &(struct sim_work){"/steady", 0, {1.4, 1}});
    sim_spawn(sim, &(struct sim_work){"/bursty", 0, bursty_profile(&spike), 200 * NS_PER_US, 0.02,
                                      0.3, .spike = spike});
}

/* Both migrate ten times a second, and change their ratios every two seconds. */
static void spawn_migrants(struct sim *sim, uint64_t seed) {
    struct sim_spike spike = draw_spike(&seed, 0.05);
    struct sim_work work = {"/steady", .variation = 0.5, .phase_ns = 2 * NS_PER_S,
                            .migration_ns = 100 * NS_PER_MS};
    sim_spawn(sim, &work);
    work.cgroup = "/bursty";
    work.profile = bursty_profile(&spike);
    work.burst_ns = 500 * NS_PER_US;
    work.busy = 0.05;
    work.spike = spike;
    sim_spawn(sim, &work);
}

static struct outcome measure(void (*spawn)(struct sim *, uint64_t), unsigned cpus, unsigned runs) {
    struct outcome o = {0};
    for (unsigned run = 0; run < runs; run++) {
        RIG("skylakex", .cores = cpus, .no_uncore = true, .seed = run);
        uint64_t seed = run;
        sim_advance(sim, run); /* the sampler seeds its jitter with the time */
        spawn(sim, random_next(&seed));
        rig_start(rig, THREE_GROUPS);
        rig_run(rig, 60);
        assert_near(rig_cpu(rig, 0, "l3_misses").counted_seconds, 20, 0.15);
        note(&o.steady, rig, "/steady", SIGNAL_L3_MISSES, runs);
        note(&o.bursty, rig, "/bursty", SIGNAL_L3_MISSES, runs);
        note(&o.steady_cycles, rig, "/steady", SIGNAL_CYCLES, runs);
        note(&o.bursty_cycles, rig, "/bursty", SIGNAL_CYCLES, runs);
    }
    return o;
}

static void print_row(const char *name, struct outcome o) {
    printf("| %s | %.1f%% | %+.1f%% | %.1f%% | %.1f%% | %.1f%% |\n", name, 100 * o.steady.worst,
           100 * o.bursty.bias, 100 * o.bursty.mean, 100 * o.bursty.worst,
           100 * MAX(o.steady_cycles.worst, o.bursty_cycles.worst));
    fflush(stdout);
}

static void assert_bounds(const char *name, struct outcome o) {
    print_row(name, o);
    assert_true(o.steady.worst < 0.05);
    assert_true(fabs(o.bursty.bias) < 0.03);
    assert_true(o.steady_cycles.worst < 0.05 && o.bursty_cycles.worst < 0.05);
}

UNIT_TEST(a_burst_in_a_storm_stays_with_its_cgroup) {
    assert_bounds("storm", measure(spawn_trapped_storm, 1, 200));
}

UNIT_TEST(bursts_that_miss_their_group_are_made_up_for_by_those_that_do_not) {
    assert_bounds("waker", measure(spawn_waker, 1, 200));
}

UNIT_TEST(so_they_are_when_tasks_migrate_and_change_their_ratios) {
    assert_bounds("migrants", measure(spawn_migrants, 4, 200));
}

static void print_table(void) {
    puts("| Load | Steady: worst | Bursty: bias | Mean | Worst | Cycles: worst |");
    puts("|---|---:|---:|---:|---:|---:|");
    print_row("A calm CPU", measure(spawn_waker, 1, 200));
    print_row("Four CPUs, with migrations and changing ratios", measure(spawn_migrants, 4, 200));
    print_row("Runs of 3 µs to 1 ms", measure(spawn_storm, 1, 200));
    print_row("The same, each burst spread over many runs", measure(spawn_spread_storm, 1, 200));
    print_row("Runs of 0.1 to 1 ms; a read takes 1.5 µs", measure(spawn_trapped_storm, 1, 200));
    print_row("Runs of 0.2 to 1 ms; a read takes 10 µs", measure(spawn_nested_storm, 1, 200));
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--table") == 0) {
        print_table();
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_in_a_storm_stays_with_its_cgroup),
        cmocka_unit_test(bursts_that_miss_their_group_are_made_up_for_by_those_that_do_not),
        cmocka_unit_test(so_they_are_when_tasks_migrate_and_change_their_ratios),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
