/* The simulator's contention for L3 and DRAM, by its truth alone. */
#include "tests/sim/contention.h"
#include "tests/support/unit.h"

/* A web server whose CPI alone is that of the measurement below. */
static const struct sim_program server = {
    0.98, 15, .prefetched = 0.2, .parallelism = 1.3, {{1.5, 0.6}, {4, 0.35}}, .walks_pki = 1};
static const struct sim_program filler = {0.4, 60, .parallelism = 8, {{8, 1}}};
static const struct sim_program prefetcher = {0.4, 60, .prefetched = 0.995, .regions = {{8, 1}}};
static const struct sim_program streamer = {0.4, 60, .prefetched = 0.9, .parallelism = 8};
static const struct sim_program spinner = {0.3, 0.001, .regions = {{0.01, 1}}};

struct effect {
    double cpi, l2_mpki, l3_mpki, dtlb_mpki, remote_share, stall_share;
    double others_l2_misses, others_l3_misses, dram_bytes;
};

static double truth(struct sim *sim, enum signal_id signal) {
    return sim_true_cgroup(sim, "/victim", SIM_ALL, signal);
}

static struct effect run_a_second(struct sim *sim) {
    sim_advance(sim, NS_PER_S);
    double instructions = truth(sim, SIGNAL_INSTRUCTIONS);
    double remote = truth(sim, SIGNAL_L3_REMOTE_DRAM_LOADS);
    return (struct effect){
        truth(sim, SIGNAL_CYCLES) / instructions,
        1000 * truth(sim, SIGNAL_L2_MISSES) / instructions,
        1000 * truth(sim, SIGNAL_L3_MISSES) / instructions,
        1000 * truth(sim, SIGNAL_DTLB_MISSES) / instructions,
        remote / (remote + truth(sim, SIGNAL_L3_LOCAL_DRAM_LOADS)),
        truth(sim, SIGNAL_MEMORY_STALL_CYCLES) / truth(sim, SIGNAL_CYCLES),
        sim_true_cgroup(sim, "/other", SIM_ALL, SIGNAL_L2_MISSES),
        sim_true_cgroup(sim, "/other", SIM_ALL, SIGNAL_L3_MISSES),
        sim_true_socket(sim, 0, SIGNAL_DRAM_READ_BYTES),
    };
}

/* The victim is on CPU 0, and `n` separate copies of `other` are on the CPUs from `first`. Each
 * socket has two caches of 12 CPUs. */
static struct effect beside(const struct sim_program *victim, const struct sim_program *other,
                            int n, int first) {
    _cleanup_(sim_freep) struct sim *sim =
        sim_new(&(struct sim_machine){"skylakex", .sockets = 2, .cores = 24, .caches = 2});
    _cleanup_(contention_freep) struct contention *c =
        contention_new(sim, &(struct contention_limits){0});
    struct sim_program copies[12];
    contention_spawn(c, &(struct sim_work){"/victim"}, victim);
    for (int i = 0; i < n; i++) {
        copies[i] = *other;
        copies[i].node = sim_place(sim, first + i)->node;
        contention_spawn(c, &(struct sim_work){"/other", first + i}, &copies[i]);
    }
    contention_settle(c);
    return run_a_second(sim);
}

static struct effect alone(const struct sim_program *victim) {
    return beside(victim, NULL, 0, 0);
}

#define assert_between(value, low, high)                                                           \
    assert_near(value, ((low) + (high)) / 2, ((high) - (low)) / ((high) + (low)))

/* nginx's CPI beside four antagonists on a desktop Intel CPU, from the measurements in
 * georgakopoulosgeo/Interference_Thesis_NTUA. The model was fitted to them, not tested by them. */
UNIT_TEST(interference_is_as_large_as_was_measured) {
    assert_between(alone(&server).cpi, 1.4, 1.5);
    assert_between(beside(&server, &filler, 4, 1).cpi, 2.9, 3.9);
    assert_between(beside(&server, &streamer, 4, 1).cpi, 1.5, 1.7);
    assert_near(beside(&server, &spinner, 4, 1).cpi, alone(&server).cpi, 0.001);
}

UNIT_TEST(a_neighbour_raises_l3_misses_by_its_fill_rate_and_leaves_l2_alone) {
    struct effect last = alone(&server);
    for (int n = 1; n <= 4; n++) {
        struct effect now = beside(&server, &filler, n, 1);
        assert_true(now.l3_mpki > 1.02 * last.l3_mpki);
        assert_near(now.l2_mpki, last.l2_mpki, 1e-6);
        last = now;
    }
}

/* Of data read at random, a cache holds what fits. */
UNIT_TEST(a_program_alone_misses_in_what_does_not_fit) {
    for (int megabytes = 10; megabytes <= 80; megabytes *= 2) {
        struct effect o = alone(&(struct sim_program){1, 10, .regions = {{megabytes, 1}}});
        assert_near(o.l3_mpki / o.l2_mpki, 1 - 8.0 / megabytes, 0.002);
    }
    assert_true(alone(&(struct sim_program){1, 10, .regions = {{4, 1}}}).l3_mpki < 0.01);
}

UNIT_TEST(prefetches_take_the_cache_without_counting_as_misses) {
    struct effect loud = beside(&server, &filler, 1, 1), quiet = beside(&server, &prefetcher, 1, 1);
    assert_near(quiet.l3_mpki, loud.l3_mpki, 0.15);
    assert_true(quiet.others_l2_misses < loud.others_l2_misses / 50);
    assert_true(quiet.others_l3_misses < loud.others_l3_misses / 50);
}

UNIT_TEST(another_cache_shares_only_the_queue_at_dram_and_another_node_nothing) {
    struct effect before = alone(&server), near = beside(&server, &streamer, 12, 12);
    assert_near(near.l3_mpki, before.l3_mpki, 0.01);
    assert_true(near.cpi > 1.05 * before.cpi);
    assert_between(near.dram_bytes, 20e9, 30e9); /* alone, the twelve would read twice that */
    assert_near(beside(&server, &streamer, 12, 24).cpi, before.cpi, 0.001);
}

UNIT_TEST(lost_huge_pages_cost_walks_and_time) {
    struct sim_program huge = server, small = server;
    huge.walks_pki = small.walks_pki = 5;
    huge.huge_share = 0.9;
    struct effect before = alone(&huge), after = alone(&small);
    assert_true(after.dtlb_mpki > 5 * before.dtlb_mpki);
    assert_true(after.cpi > 1.05 * before.cpi);
    assert_between(after.l2_mpki / before.l2_mpki, 1.01, 1.1);
}

UNIT_TEST(memory_on_another_node_costs_time_but_no_misses) {
    struct sim_program near = {1, 10, .regions = {{40, 1}}}, far = near;
    far.away_share = 0.7;
    struct effect before = alone(&near), after = alone(&far);
    assert_true(before.remote_share < 1e-6);
    assert_near(after.remote_share, 0.7, 1e-6);
    assert_near(after.l3_mpki, before.l3_mpki, 0.002);
    assert_true(after.cpi > 1.2 * before.cpi && after.stall_share > before.stall_share);
}

UNIT_TEST(an_unseen_program_does_the_same_harm_until_it_stops) {
    _cleanup_(sim_freep) struct sim *sim = sim_new(&(struct sim_machine){0});
    _cleanup_(contention_freep) struct contention *c =
        contention_new(sim, &(struct contention_limits){0});
    contention_spawn(c, &(struct sim_work){"/victim"}, &server);
    contention_add_unseen(c, 1, &filler);
    contention_settle(c);
    double harmed = run_a_second(sim).cpi, instructions = truth(sim, SIGNAL_INSTRUCTIONS);
    assert_near(harmed, beside(&server, &filler, 1, 1).cpi, 0.001);
    assert_true(sim_true_cpu(sim, 1, SIGNAL_L2_MISSES) < 1000);

    contention_stop(c, &filler);
    contention_settle(c);
    sim_advance(sim, NS_PER_S);
    assert_near(truth(sim, SIGNAL_INSTRUCTIONS) / instructions - 1, harmed / alone(&server).cpi,
                0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interference_is_as_large_as_was_measured),
        cmocka_unit_test(a_neighbour_raises_l3_misses_by_its_fill_rate_and_leaves_l2_alone),
        cmocka_unit_test(a_program_alone_misses_in_what_does_not_fit),
        cmocka_unit_test(prefetches_take_the_cache_without_counting_as_misses),
        cmocka_unit_test(another_cache_shares_only_the_queue_at_dram_and_another_node_nothing),
        cmocka_unit_test(lost_huge_pages_cost_walks_and_time),
        cmocka_unit_test(memory_on_another_node_costs_time_but_no_misses),
        cmocka_unit_test(an_unseen_program_does_the_same_harm_until_it_stops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
