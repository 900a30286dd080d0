/* When one ratio is marked as risen, on seeded noise and on production traces. */
#include "tests/support/unit.h"

#include "base/macros.h"
#include "base/random.h"
#include "collector/metrics/rise.h"

#define MIN_RISE 0.02 /* as for L3 misses per thousand instructions */
#define TRACES "../shared/reference/traces"

/* A ratio with log-normal noise, and what has been seen of its mark. */
struct subject_ratio {
    uint64_t seed;
    double noise, step; /* `noise` is the deviation of one point's logarithm */
    double persistence; /* the part of one point's noise that the next one keeps */
    double wander, time;
    struct rise rise;
    int n_marks;
};

static double random_normal(uint64_t *seed) {
    double radius = sqrt(-2 * log(1 - random_unit(seed)));
    return radius * cos(2 * M_PI * random_unit(seed));
}

static void add(struct subject_ratio *r, double value) {
    bool was_marked = r->rise.is_marked;
    r->time += r->step;
    rise_add(&r->rise, &(struct rise_point){value, r->step, r->time}, MIN_RISE);
    r->n_marks += r->rise.is_marked && !was_marked;
}

/* Returns whether it is marked at the end. */
static bool run(struct subject_ratio *r, double level, double seconds) {
    for (double end = r->time + seconds; r->time < end;) {
        r->wander = r->persistence * r->wander +
                    sqrt(1 - r->persistence * r->persistence) * random_normal(&r->seed);
        add(r, level * exp(r->noise * r->wander));
    }
    return r->rise.is_marked;
}

UNIT_TEST(a_mark_says_from_what_to_what_and_since_when) {
    struct subject_ratio r = {.step = 2};
    assert_false(run(&r, 4, 60));
    assert_false(run(&r, 6, 8));
    assert_true(run(&r, 6, 2));
    assert_true(run(&r, 6.5, 600));
    assert_near(r.rise.usual, 4, 1e-6);
    assert_near(r.rise.now, 6.5, 1e-6);
    assert_near(r.rise.since, 60, 1e-6);
    assert_true(run(&r, 4, 8));
    assert_false(run(&r, 4, 2));
}

UNIT_TEST(a_new_level_is_the_usual_one_after_an_hour) {
    struct subject_ratio r = {1, 0.03, 15};
    run(&r, 4, 600);
    assert_true(run(&r, 8, 3500));
    assert_false(run(&r, 8, 7200));
    assert_int_equal(r.n_marks, 1);
    assert_true(run(&r, 16, 60));
}

UNIT_TEST(falls_spikes_small_rises_and_short_histories_are_not_marked) {
    static const struct {
        double before, history, after, seconds;
    } cases[] = {
        {4, 60, 1, 600}, {4, 60, 40, 8}, {4, 60, 4.7, 600}, {0.001, 60, 0.015, 600}, {4, 6, 8, 600},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct subject_ratio r = {.step = 2};
        run(&r, cases[i].before, cases[i].history);
        run(&r, cases[i].after, cases[i].seconds);
        assert_int_equal(r.n_marks, 0);
    }
}

UNIT_TEST(a_rise_from_zero_is_marked_and_the_mark_goes_when_the_work_does) {
    struct subject_ratio r = {.step = 2};
    run(&r, 0, 60);
    assert_true(run(&r, 1, 20));
    assert_true(run(&r, NAN, 50));
    assert_false(run(&r, NAN, 20));
}

UNIT_TEST(a_phase_that_keeps_coming_back_is_marked_once) {
    struct subject_ratio r = {1, 0.03, 2};
    for (int i = 0; i < 40; i++) {
        run(&r, 4, 285);
        run(&r, 8, 15);
    }
    assert_int_equal(r.n_marks, 1);
}

static const double noises[] = {0.02, 0.07, 0.15, 0.3, 0.6};

UNIT_TEST(steady_noise_is_not_marked) {
    for (size_t i = 0; i < ARRAY_SIZE(noises); i++) {
        int fresh = 0, wandering = 0;
        for (uint64_t seed = 0; seed < 100; seed++) {
            struct subject_ratio a = {seed, noises[i], 2}, b = {seed, noises[i], 2, 0.5};
            run(&a, 4, 3600);
            run(&b, 4, 3600);
            fresh += a.n_marks;
            wandering += b.n_marks;
        }
        print_message("noise %.2f: %d marks in 100 hours; %d if half of it persists\n", noises[i],
                      fresh, wandering);
        assert_int_equal(fresh, 0);
        assert_in_range(wandering, 0, 2);
    }
}

/* The status page takes a point every 15 s, and more often while somebody reloads it. */
UNIT_TEST(shorter_and_so_noisier_points_are_not_marked) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct subject_ratio r = {seed, 0.1, 15};
        run(&r, 4, 1800);
        r.noise *= sqrt(r.step / 2);
        r.step = 2;
        run(&r, 4, 600);
        assert_int_equal(r.n_marks, 0);
    }
}

/* How many of 100 are marked 30 s after a rise. None may be marked twice. */
static int count_found(double noise, double factor) {
    int found = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct subject_ratio r = {seed, noise, 2};
        run(&r, 4, 120);
        found += run(&r, 4 * factor, 30);
        run(&r, 4 * factor, 900);
        assert_in_range(r.n_marks, 0, 1);
    }
    print_message("noise %.2f, times %.1f: %d of 100 marked\n", noise, factor, found);
    return found;
}

UNIT_TEST(a_rise_beyond_the_noise_is_marked_soon_and_never_flickers) {
    assert_in_range(count_found(0.02, 1.3), 95, 100);
    assert_in_range(count_found(0.07, 1.5), 95, 100);
    assert_in_range(count_found(0.15, 2), 80, 100);
    for (size_t i = 0; i < ARRAY_SIZE(noises); i++)
        count_found(noises[i], 1.22 + 3 * noises[i]); /* at the limit */
}

/* The marks for each day of one series, in a file of series,seconds,cpu,cpi,mpki. */
static double marks_a_day(const char *file) {
    char command[128], name[128], last_name[128] = "";
    snprintf(command, sizeof(command), "xz -dc " TRACES "/%s.csv.xz | tail -n +2", file);
    FILE *in = popen(command, "r");
    struct subject_ratio r = {0};
    double time, last_time = 0, mpki;
    assert_non_null(in);
    while (fscanf(in, " %127[^,],%lf,%*f,%*f,%lf", name, &time, &mpki) == 3) {
        r.step = time - TAKE(last_time, time);
        if (strcmp(name, last_name) == 0)
            add(&r, mpki);
        else
            r.rise = (struct rise){0};
        memcpy(last_name, name, sizeof(name));
    }
    assert_int_equal(pclose(in), 0);
    print_message("%s: %d marks in %.1f days\n", file, r.n_marks, r.time / 86400);
    return r.n_marks / (r.time / 86400);
}

/* Nobody labelled them, so some of their rises may be real. */
UNIT_TEST(production_traces_are_seldom_marked) {
    if (access(TRACES, R_OK) < 0) {
        print_message("skipped: %s is absent\n", TRACES);
        skip();
    }
    assert_true(marks_a_day("google2011-one-large-job") < 1);
    assert_true(marks_a_day("google2011-jobs") < 1);
    assert_true(marks_a_day("fau-emmy-two-hpc-jobs") < 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mark_says_from_what_to_what_and_since_when),
        cmocka_unit_test(a_new_level_is_the_usual_one_after_an_hour),
        cmocka_unit_test(falls_spikes_small_rises_and_short_histories_are_not_marked),
        cmocka_unit_test(a_rise_from_zero_is_marked_and_the_mark_goes_when_the_work_does),
        cmocka_unit_test(a_phase_that_keeps_coming_back_is_marked_once),
        cmocka_unit_test(steady_noise_is_not_marked),
        cmocka_unit_test(shorter_and_so_noisier_points_are_not_marked),
        cmocka_unit_test(a_rise_beyond_the_noise_is_marked_soon_and_never_flickers),
        cmocka_unit_test(production_traces_are_seldom_marked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
