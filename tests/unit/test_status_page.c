/* The status page's figures and markup. */
#include "tests/support/unit.h"

#include "exporters/status/page.h"
#include "tests/support/sample_snapshot.h"

enum {
    CPUS_USED,
    IPC,
    L3_PER_1000,
    COVERAGE = 6
};

DEFINE_CLEANUP(struct trends *, trends_free)

static struct trends *start(const struct snapshot *s) {
    struct trends *trends;
    assert_int_equal(trends_new(&trends), 0);
    assert_int_equal(trends_record(trends, s), 0);
    return trends;
}

static void pass_10_s(struct trends *trends, struct snapshot *s) {
    s->health.timestamp_seconds += 10;
    assert_int_equal(trends_record(trends, s), 0);
}

static void work(struct snapshot_cgroup *row, double seconds, double cycles, double instructions) {
    row->cpu_seconds += seconds;
    row->values[CYCLES].total += cycles;
    row->values[INSTRUCTIONS].total += instructions;
    for (int i = CYCLES; i <= L3_MISSES; i++)
        row->values[i].counted_seconds += i == L3_MISSES ? seconds / 4 : seconds;
}

static const float *newest(const struct trends *trends, enum subject subject, const char *name,
                           const char *microarch) {
    const struct trend *trend = history_find(&trends->histories[subject], name, microarch);
    assert_non_null(trend);
    return trend->points[HISTORY_POINTS - 1];
}

UNIT_TEST(a_workload_sums_the_cgroups_that_have_both_parts_of_a_ratio) {
    struct snapshot *s = sample_snapshot_varied();
    s->cgroups[0].labels.workload = "shop/cart/app";
    s->cgroups[0].values[L3_MISSES].total = NAN;
    _cleanup_(trends_freep) struct trends *trends = start(s);
    work(&s->cgroups[0], 5, 1000, 4000);
    work(&s->cgroups[1], 10, 3000, 2000);
    work(&s->cgroups[2], 1, 100, 10);
    s->cgroups[1].values[L3_MISSES].total += 8;
    pass_10_s(trends, s);

    const float *big = newest(trends, SUBJECT_WORKLOADS, "shop/cart/app", "big");
    assert_near(big[CPUS_USED], 1.5, 1e-6);
    assert_near(big[IPC], 1.5, 1e-6);
    assert_near(big[L3_PER_1000], 4, 1e-6);
    assert_near(big[COVERAGE], 50, 1e-6);
    const float *little = newest(trends, SUBJECT_WORKLOADS, "shop/cart/app", "little");
    assert_near(little[IPC], 0.1, 1e-6);
    assert_true(isnan(little[L3_PER_1000]));
}

UNIT_TEST(a_group_that_got_no_turn_is_not_shown_as_zero) {
    struct snapshot *s = sample_snapshot_varied();
    _cleanup_(trends_freep) struct trends *trends = start(s);
    double counted = s->cgroups[1].values[L3_MISSES].counted_seconds;
    work(&s->cgroups[1], 1, 3000, 6000);
    s->cgroups[1].values[L3_MISSES].counted_seconds = counted;
    pass_10_s(trends, s);
    const float *point = newest(trends, SUBJECT_WORKLOADS, "shop/cart/app", "big");
    assert_near(point[IPC], 2, 1e-6);
    assert_true(isnan(point[L3_PER_1000]) && point[COVERAGE] == 0);
}

UNIT_TEST(a_cpu_that_comes_back_leaves_a_gap_and_no_spike) {
    _cleanup_(sample_snapshot_freep) struct snapshot *s = sample_snapshot_new(2, 0, 3, 3);
    s->n_cpus = 1;
    _cleanup_(trends_freep) struct trends *trends = start(s);
    s->n_cpus = 2;
    pass_10_s(trends, s);
    assert_true(isnan(newest(trends, SUBJECT_SIGNALS, "cycles", "skylakex")[0]));
    s->cpus[1].values[CYCLES].total += 500;
    pass_10_s(trends, s);
    assert_near(newest(trends, SUBJECT_SIGNALS, "cycles", "skylakex")[0], 50, 1e-6);
}

UNIT_TEST(the_busiest_of_many_are_kept_as_load_moves) {
    _cleanup_(sample_snapshot_freep) struct snapshot *s = sample_snapshot_new(1, 200, 3, 3);
    _cleanup_(trends_freep) struct trends *trends = start(s);
    const struct history *history = &trends->histories[SUBJECT_WORKLOADS];
    for (size_t busy = 0; busy < 2 * HISTORY_POINTS; busy++) {
        for (size_t i = 0; i < s->n_cgroups; i++)
            work(&s->cgroups[i], i == busy ? 100 : 0.1, 1, 1);
        pass_10_s(trends, s);
        assert_string_equal(history->trends[0].name, s->cgroups[busy].labels.workload);
        assert_int_equal(history->n_trends, history->capacity);
    }
    size_t all = TAKE(s->n_cgroups, 0);
    pass_10_s(trends, s);
    assert_int_equal(history->n_trends, 0);
    s->n_cgroups = all;
}

UNIT_TEST(the_page_explains_and_keeps_users_text_as_text) {
    static const char *const wanted[] = {
        "&#60;script&#62;&#34;a&#34;&#38;b",
        "&#60;b&#62;help",
        "A + B",
        "Includes prefetches.",
        "another program holds the counters",
        "this core has no such event",
        "Socket 1, cache 3",
        "2.50 GB/s",
        "The last reload failed",
        "hidden for want of room: 7. Ancestors have taken 12.5 s",
    };
    struct snapshot *s = sample_snapshot_varied();
    s->process.last_reload_successful = false;
    s->health.cgroups_hidden = 7;
    s->health.hidden_seconds = 12.5;
    _cleanup_(trends_freep) struct trends *trends = start(s);
    s->uncore[0].enabled_seconds += 10;
    s->uncore[1].enabled_seconds += 10;
    s->uncore[0].values[DRAM_READS].total += 25e9;
    s->uncore[0].values[DRAM_READS].counted_seconds += 10;
    s->uncore[1].values[SHARED_MISSES].counted_seconds += 10;
    pass_10_s(trends, s);

    _cleanup_(buffer_done) struct buffer page = {0};
    assert_int_equal(page_render(s, trends, &page), 0);
    for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
        if (!strstr(page.data, wanted[i]))
            fail_msg("the page lacks %s", wanted[i]);
    assert_null(strstr(page.data, "<script"));
    assert_null(strstr(page.data, "nan"));
    assert_null(strstr(page.data, "Page faults")); /* no column for what is not counted */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_workload_sums_the_cgroups_that_have_both_parts_of_a_ratio),
        cmocka_unit_test(a_group_that_got_no_turn_is_not_shown_as_zero),
        cmocka_unit_test(a_cpu_that_comes_back_leaves_a_gap_and_no_spike),
        cmocka_unit_test(the_busiest_of_many_are_kept_as_load_moves),
        cmocka_unit_test(the_page_explains_and_keeps_users_text_as_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
