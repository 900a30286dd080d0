/* Estimation and the totals, on deltas made by hand and at random. */
#include "tests/support/unit.h"

#include "base/random.h"
#include "collector/perf/deltas.h"

enum {
    TIME,
    SIGNAL,
    N_TOTALS,
    N_CPUS = 3,
    N_CGROUPS = 4,
};

#define SECOND 1e9

struct fixture {
    struct deltas deltas;
    struct cpu_counters cpus[N_CPUS];
    struct totals *cgroups[N_CGROUPS];
};

static int set_up(void **state) {
    struct fixture *f = *state = calloc(1, sizeof(*f));
    for (size_t i = 0; i < N_CPUS; i++) {
        f->cpus[i] = (struct cpu_counters){
            .time_total = TIME, .n_signals = 1, .signals = {{.in_totals = SIGNAL}}};
        assert_int_equal(totals_reserve(&f->cpus[i].totals, N_TOTALS), 0);
    }
    for (size_t i = 0; i < N_CGROUPS; i++)
        assert_int_equal(totals_reserve(&f->cgroups[i], N_TOTALS), 0);
    return 0;
}

static int tear_down(void **state) {
    struct fixture *f = *state;
    for (size_t i = 0; i < N_CPUS; i++)
        free(f->cpus[i].totals);
    for (size_t i = 0; i < N_CGROUPS; i++)
        free(f->cgroups[i]);
    buffer_done(&f->deltas.all);
    free(f);
    return 0;
}

static struct delta *add(struct fixture *f, size_t cpu, size_t cgroup, double count, double ns,
                         double counted_ns) {
    struct delta *delta = deltas_add(&f->deltas, DELTA_OF_CGROUP, &f->cpus[cpu]);
    assert_non_null(delta);
    delta->cgroup = f->cgroups[cgroup];
    delta->ns = ns;
    delta->observations[0] = (struct observation){count, counted_ns};
    return delta;
}

static void apply(struct fixture *f) {
    deltas_apply(&f->deltas);
    for (size_t i = 0; i < N_CPUS; i++)
        cpu_counters_begin_period(&f->cpus[i]);
}

static const struct total *of_cgroup(const struct fixture *f, size_t cgroup) {
    return &f->cgroups[cgroup]->at[SIGNAL];
}

static const struct total *of_cpu(const struct fixture *f, size_t cpu) {
    return &f->cpus[cpu].totals->at[SIGNAL];
}

static double after(struct fixture *f, double count, double ns, double counted_ns) {
    add(f, 0, 0, count, ns, counted_ns);
    apply(f);
    assert_near(of_cpu(f, 0)->count, of_cgroup(f, 0)->count, 0);
    return of_cgroup(f, 0)->count;
}

static void each_period_is_scaled_before_it_is_added(void **state) {
    assert_near(after(*state, 1000, SECOND, SECOND / 10), 10000, 1e-12);
    assert_near(after(*state, 10, SECOND, SECOND), 10010, 1e-12);
}

static void unobserved_time_waits_for_an_observation(void **state) {
    assert_near(after(*state, 0, SECOND, 0), 0, 0);
    assert_false(of_cgroup(*state, 0)->is_measured);
    assert_near(after(*state, 500, SECOND, SECOND / 2), 2000, 1e-6);
    assert_true(of_cgroup(*state, 0)->is_measured);
    assert_near(of_cgroup(*state, 0)->counted_ns, SECOND / 2, 0);
}

static void a_brief_count_is_not_scaled_into_a_spike(void **state) {
    assert_near(after(*state, 1000, SECOND, SECOND), 1000, 0);
    assert_near(after(*state, 50, SECOND, 1000), 2050, 1e-3);
    assert_near(after(*state, 1000, SECOND, SECOND), 3100, 0.02);
}

static void brief_counts_add_up_to_a_rate(void **state) {
    for (int i = 1; i < 10; i++)
        assert_near(after(*state, 1, SECOND, SECOND / 1000), i, 0);
    assert_near(after(*state, 1, SECOND, SECOND / 1000), 10000, 1e-6);
}

static void a_cgroup_that_never_runs_again_has_all_its_work(void **state) {
    assert_near(after(*state, 1000, SECOND, SECOND / 2), 2000, 1e-12);
    assert_near(after(*state, 0, SECOND, 0), 4000, 1e-6);
}

static void unobserved_work_stays_with_the_cpu_that_did_it(void **state) {
    struct fixture *f = *state;
    for (size_t cpu = 0; cpu < N_CPUS; cpu++) {
        add(f, cpu, 0, cpu == 1 ? 500 : 0, SECOND, cpu == 1 ? SECOND / 2 : 0);
        apply(f);
    }
    add(f, 1, 0, 500, SECOND, SECOND / 2);
    apply(f);
    assert_near(of_cpu(f, 0)->count, 1000, 1e-6);
    assert_near(of_cpu(f, 1)->count, 2000, 1e-6);
    assert_near(of_cpu(f, 2)->count, 1000, 1e-6);
}

static void a_starvation_is_filled_in_without_coverage(void **state) {
    struct fixture *f = *state;
    after(f, 1000, SECOND, SECOND);
    f->cpus[0].signals[0].is_withdrawn = true;
    after(f, 77, 3 * SECOND, 0);
    assert_true(of_cgroup(f, 0)->is_withdrawn);
    f->cpus[0].signals[0].is_withdrawn = false;
    assert_near(after(f, 1000, SECOND, SECOND), 5000, 1e-6);
    assert_near(of_cgroup(f, 0)->counted_ns, 2 * SECOND, 0);
}

/* A group counts a third of the time. One burst in three falls in it, and the bursts are as long as
 * all the quiet work around them. Scaled period by period, the total would be half too low. */
static void a_burst_that_is_seen_makes_up_for_those_that_are_missed(void **state) {
    struct fixture *f = *state;
    const double quiet_ns = 3e7, burst_ns = 3e7;
    for (int period = 0; period < 30; period++) {
        bool is_seen = period % 3 == 1;
        double counted_ns = quiet_ns / 3 + is_seen * burst_ns;
        add(f, 0, 0, is_seen * 1000, quiet_ns + burst_ns, counted_ns);
        add(f, 0, 1, 0, SECOND - quiet_ns - burst_ns, SECOND / 3 - counted_ns);
        apply(f);
    }
    assert_near(of_cgroup(f, 0)->count, 30 * 1000, 0.02);
}

static void a_cpu_uses_its_own_rate_before_the_cgroups(void **state) {
    struct fixture *f = *state;
    add(f, 0, 0, 100, SECOND, SECOND / 2);
    add(f, 1, 0, 900, SECOND, SECOND / 2);
    add(f, 2, 0, 0, SECOND, 0);
    apply(f);
    assert_near(of_cpu(f, 0)->count, 200, 1e-6);
    assert_near(of_cpu(f, 1)->count, 1800, 1e-6);
    assert_near(of_cpu(f, 2)->count, 1000, 1e-6);
}

/* Zero, tiny, ordinary and absurd values, with no regard for what a kernel could report. */
static double any_amount(uint64_t *seed) {
    unsigned bits = (unsigned)(random_next(seed) % 80);
    return bits >= 64 ? 0 : (double)(random_next(seed) >> bits);
}

static void add_at_random(struct fixture *f, uint64_t *seed) {
    for (size_t p = 0; p < N_CPUS; p++) {
        f->cpus[p].signals[0].is_withdrawn = random_next(seed) % 16 == 0;
        f->cpus[p].signals[0].expected_coverage = random_next(seed) % 2 ? random_unit(seed) : 0;
        for (uint64_t n = random_next(seed) % 5; n > 0; n--) {
            double count = any_amount(seed), ns = any_amount(seed), counted = any_amount(seed);
            struct delta *delta = add(f, p, random_next(seed) % N_CGROUPS, count, ns, counted);
            delta->kind = random_next(seed) % 4 ? DELTA_OF_CGROUP : DELTA_OF_CPU;
            delta->is_long = random_next(seed) % 2;
            delta->unread_ns = random_next(seed) % 2 ? floor(ns * random_unit(seed)) : 0;
        }
    }
}

static double check_has_not_fallen(const struct total *now, struct total *before) {
    assert_true(isfinite(now->count) && now->count >= before->count);
    assert_true(isfinite(now->counted_ns) && now->counted_ns >= before->counted_ns);
    *before = *now;
    return now->count;
}

UNIT_TEST(no_readings_make_a_total_fall_or_cpus_and_cgroups_disagree) {
    for (uint64_t run = 0; run < 2000; run++) {
        struct total cpus[N_CPUS] = {0}, cgroups[N_CGROUPS] = {0};
        uint64_t seed = run;
        void *fixture;
        set_up(&fixture);
        for (int period = 0; period < 40; period++) {
            double over_cpus = 0, over_cgroups = 0;
            add_at_random(fixture, &seed);
            apply(fixture);
            for (size_t i = 0; i < N_CPUS; i++)
                over_cpus += check_has_not_fallen(of_cpu(fixture, i), &cpus[i]);
            for (size_t i = 0; i < N_CGROUPS; i++)
                over_cgroups += check_has_not_fallen(of_cgroup(fixture, i), &cgroups[i]);
            assert_near(over_cgroups, over_cpus, 1e-12);
        }
        tear_down(&fixture);
    }
}

int main(void) {
#define WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        WITH_FIXTURE(each_period_is_scaled_before_it_is_added),
        WITH_FIXTURE(unobserved_time_waits_for_an_observation),
        WITH_FIXTURE(a_brief_count_is_not_scaled_into_a_spike),
        WITH_FIXTURE(brief_counts_add_up_to_a_rate),
        WITH_FIXTURE(a_cgroup_that_never_runs_again_has_all_its_work),
        WITH_FIXTURE(unobserved_work_stays_with_the_cpu_that_did_it),
        WITH_FIXTURE(a_starvation_is_filled_in_without_coverage),
        WITH_FIXTURE(a_burst_that_is_seen_makes_up_for_those_that_are_missed),
        WITH_FIXTURE(a_cpu_uses_its_own_rate_before_the_cgroups),
        cmocka_unit_test(no_readings_make_a_total_fall_or_cpus_and_cgroups_disagree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
