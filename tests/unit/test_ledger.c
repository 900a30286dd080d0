/* Estimation and the books, on readings made by hand and at random. */
#include "tests/support/unit.h"

#include "base/random.h"
#include "collector/perf/ledger.h"

enum {
    TIME,
    SIGNAL,
    N_COLUMNS,
    N_PLACES = 3,
    N_CGROUPS = 4,
};

#define SECOND 1e9

struct books {
    struct ledger ledger;
    struct place places[N_PLACES];
    struct account *cgroups[N_CGROUPS];
};

static int open_books(void **state) {
    struct books *b = *state = calloc(1, sizeof(*b));
    for (size_t i = 0; i < N_PLACES; i++) {
        b->places[i] = (struct place){.time_column = TIME, .n_lanes = 1, .lanes = {{SIGNAL}}};
        assert_int_equal(account_reserve(&b->places[i].account, N_COLUMNS), 0);
    }
    for (size_t i = 0; i < N_CGROUPS; i++)
        assert_int_equal(account_reserve(&b->cgroups[i], N_COLUMNS), 0);
    return 0;
}

static int close_books(void **state) {
    struct books *b = *state;
    for (size_t i = 0; i < N_PLACES; i++)
        free(b->places[i].account);
    for (size_t i = 0; i < N_CGROUPS; i++)
        free(b->cgroups[i]);
    ledger_done(&b->ledger);
    free(b);
    return 0;
}

static struct work *enter(struct books *b, size_t place, size_t cgroup, double count, double ns,
                          double counted_ns) {
    struct work *work = ledger_add(&b->ledger, &b->places[place]);
    assert_non_null(work);
    work->cgroup = b->cgroups[cgroup];
    work->ns = ns;
    work->observations[0] = (struct observation){count, counted_ns};
    return work;
}

static void settle(struct books *b) {
    ledger_settle(&b->ledger);
    for (size_t i = 0; i < N_PLACES; i++)
        place_begin_period(&b->places[i]);
}

static const struct cell *of_cgroup(const struct books *b, size_t cgroup) {
    return &b->cgroups[cgroup]->cells[SIGNAL];
}

static const struct cell *of_place(const struct books *b, size_t place) {
    return &b->places[place].account->cells[SIGNAL];
}

static double after(struct books *b, double count, double ns, double counted_ns) {
    enter(b, 0, 0, count, ns, counted_ns);
    settle(b);
    assert_near(of_place(b, 0)->total, of_cgroup(b, 0)->total, 0);
    return of_cgroup(b, 0)->total;
}

static void each_period_is_scaled_before_it_is_added(void **state) {
    assert_near(after(*state, 1000, SECOND, SECOND / 10), 10000, 1e-12);
    assert_near(after(*state, 10, SECOND, SECOND), 10010, 1e-12);
}

static void unobserved_time_waits_for_an_observation(void **state) {
    assert_near(after(*state, 0, SECOND, 0), 0, 0);
    assert_false(of_cgroup(*state, 0)->measured);
    assert_near(after(*state, 500, SECOND, SECOND / 2), 2000, 1e-6);
    assert_true(of_cgroup(*state, 0)->measured);
    assert_near(of_cgroup(*state, 0)->counted_ns, SECOND / 2, 0);
}

static void a_glimpse_is_not_scaled_into_a_spike(void **state) {
    assert_near(after(*state, 1000, SECOND, SECOND), 1000, 0);
    assert_near(after(*state, 50, SECOND, 1000), 2050, 1e-3);
    assert_near(after(*state, 1000, SECOND, SECOND), 3100, 0.02);
}

static void glimpses_add_up_to_evidence(void **state) {
    for (int i = 1; i < 10; i++)
        assert_near(after(*state, 1, SECOND, SECOND / 1000), i, 0);
    assert_near(after(*state, 1, SECOND, SECOND / 1000), 10000, 1e-6);
}

static void a_cgroup_that_never_runs_again_has_all_its_work(void **state) {
    assert_near(after(*state, 1000, SECOND, SECOND / 2), 2000, 1e-12);
    assert_near(after(*state, 0, SECOND, 0), 4000, 1e-6);
}

static void unobserved_work_stays_with_the_cpu_that_did_it(void **state) {
    struct books *b = *state;
    for (size_t place = 0; place < N_PLACES; place++) {
        enter(b, place, 0, place == 1 ? 500 : 0, SECOND, place == 1 ? SECOND / 2 : 0);
        settle(b);
    }
    enter(b, 1, 0, 500, SECOND, SECOND / 2);
    settle(b);
    assert_near(of_place(b, 0)->total, 1000, 1e-6);
    assert_near(of_place(b, 1)->total, 2000, 1e-6);
    assert_near(of_place(b, 2)->total, 1000, 1e-6);
}

static void a_starvation_is_filled_in_without_coverage(void **state) {
    struct books *b = *state;
    after(b, 1000, SECOND, SECOND);
    b->places[0].lanes[0].withdrawn = true;
    after(b, 77, 3 * SECOND, 0);
    assert_true(of_cgroup(b, 0)->withdrawn);
    b->places[0].lanes[0].withdrawn = false;
    assert_near(after(b, 1000, SECOND, SECOND), 5000, 1e-6);
    assert_near(of_cgroup(b, 0)->counted_ns, 2 * SECOND, 0);
}

/* A group counts a third of the time. One burst in three falls in it, and the bursts are as long as
 * all the quiet work around them. Scaled period by period, the total would be half too low. */
static void a_burst_that_is_seen_makes_up_for_those_that_are_missed(void **state) {
    struct books *b = *state;
    const double quiet_ns = 3e7, burst_ns = 3e7;
    for (int period = 0; period < 30; period++) {
        bool is_seen = period % 3 == 1;
        double counted_ns = quiet_ns / 3 + is_seen * burst_ns;
        enter(b, 0, 0, is_seen * 1000, quiet_ns + burst_ns, counted_ns);
        enter(b, 0, 1, 0, SECOND - quiet_ns - burst_ns, SECOND / 3 - counted_ns);
        settle(b);
    }
    assert_near(of_cgroup(b, 0)->total, 30 * 1000, 0.02);
}

static void a_cpu_uses_its_own_rate_before_the_cgroups(void **state) {
    struct books *b = *state;
    enter(b, 0, 0, 100, SECOND, SECOND / 2);
    enter(b, 1, 0, 900, SECOND, SECOND / 2);
    enter(b, 2, 0, 0, SECOND, 0);
    settle(b);
    assert_near(of_place(b, 0)->total, 200, 1e-6);
    assert_near(of_place(b, 1)->total, 1800, 1e-6);
    assert_near(of_place(b, 2)->total, 1000, 1e-6);
}

/* Zero, tiny, ordinary and absurd values, with no regard for what a kernel could report. */
static double any_amount(uint64_t *seed) {
    unsigned bits = (unsigned)(random_next(seed) % 80);
    return bits >= 64 ? 0 : (double)(random_next(seed) >> bits);
}

static void enter_at_random(struct books *b, uint64_t *seed) {
    for (size_t p = 0; p < N_PLACES; p++) {
        b->places[p].lanes[0].withdrawn = random_next(seed) % 16 == 0;
        b->places[p].lanes[0].planned_coverage = random_next(seed) % 2 ? random_unit(seed) : 0;
        for (uint64_t n = random_next(seed) % 5; n > 0; n--) {
            double count = any_amount(seed), ns = any_amount(seed), counted = any_amount(seed);
            struct work *work = enter(b, p, random_next(seed) % N_CGROUPS, count, ns, counted);
            work->kind = random_next(seed) % 4 ? WORK_OF_CGROUP : WORK_OF_PLACE;
            work->is_long = random_next(seed) % 2;
            work->unread_ns = random_next(seed) % 2 ? floor(ns * random_unit(seed)) : 0;
        }
    }
}

static double check_has_not_fallen(const struct cell *now, struct cell *before) {
    assert_true(isfinite(now->total) && now->total >= before->total);
    assert_true(isfinite(now->counted_ns) && now->counted_ns >= before->counted_ns);
    *before = *now;
    return now->total;
}

UNIT_TEST(no_readings_make_a_total_fall_or_unbalance_the_books) {
    for (uint64_t run = 0; run < 2000; run++) {
        struct cell places[N_PLACES] = {0}, cgroups[N_CGROUPS] = {0};
        uint64_t seed = run;
        void *books;
        open_books(&books);
        for (int period = 0; period < 40; period++) {
            double over_places = 0, over_cgroups = 0;
            enter_at_random(books, &seed);
            settle(books);
            for (size_t i = 0; i < N_PLACES; i++)
                over_places += check_has_not_fallen(of_place(books, i), &places[i]);
            for (size_t i = 0; i < N_CGROUPS; i++)
                over_cgroups += check_has_not_fallen(of_cgroup(books, i), &cgroups[i]);
            assert_near(over_cgroups, over_places, 1e-12);
        }
        close_books(&books);
    }
}

int main(void) {
#define WITH_BOOKS(test) cmocka_unit_test_setup_teardown(test, open_books, close_books)
    const struct CMUnitTest tests[] = {
        WITH_BOOKS(each_period_is_scaled_before_it_is_added),
        WITH_BOOKS(unobserved_time_waits_for_an_observation),
        WITH_BOOKS(a_glimpse_is_not_scaled_into_a_spike),
        WITH_BOOKS(glimpses_add_up_to_evidence),
        WITH_BOOKS(a_cgroup_that_never_runs_again_has_all_its_work),
        WITH_BOOKS(unobserved_work_stays_with_the_cpu_that_did_it),
        WITH_BOOKS(a_starvation_is_filled_in_without_coverage),
        WITH_BOOKS(a_burst_that_is_seen_makes_up_for_those_that_are_missed),
        WITH_BOOKS(a_cpu_uses_its_own_rate_before_the_cgroups),
        cmocka_unit_test(no_readings_make_a_total_fall_or_unbalance_the_books),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
