/* The evaluator's rules, and that `top` and the status page agree. */
#include "tests/support/unit.h"

#include "cmd/top/table.h"
#include "exporters/status/trends.h"
#include "tests/support/sample_metrics.h"

#define METRICS _cleanup_(metrics_freep) struct metrics
#define SAMPLE _cleanup_(sample_freep) struct sample

static void count(struct count *value, double events, double seconds) {
    value->total += events;
    value->counted_seconds += seconds;
}

static void pass_2_s(struct sample *s) {
    s->health.timestamp_seconds += 2.5; /* the wall clock may be set meanwhile */
    for (size_t i = 0; i < s->n_cpus; i++)
        s->cpus[i].enabled_seconds += 2;
}

/* The measure over all of the level's rows, which have one core type. */
static double sum(const struct metrics *before, const struct sample *s, enum level level,
                  struct measure measure) {
    const struct rates_query query = {level, "", &measure, 1};
    METRICS *after = sample_metrics(s);
    _cleanup_(baseline_freep) struct baseline *baseline = baseline_new(before, &measure, 1);
    _cleanup_free_ struct rates *rates = rates_evaluate(baseline, after, &query);
    assert_int_equal(rates->n_rows, 1);
    return rates->rows[0].values[0];
}

static const struct measure cycles = {"", MEASURE_RATE, "cycles"};
static const struct measure ipc = {"", MEASURE_RATIO, "instructions", "cycles", 1};

static void work(struct sample_cgroup *row, double seconds, double n_cycles, double instructions) {
    row->cpu_seconds += seconds;
    count(&row->values[CYCLES], n_cycles, seconds);
    count(&row->values[INSTRUCTIONS], instructions, seconds);
}

UNIT_TEST(rows_and_columns_are_matched_by_name) {
    SAMPLE *s = sample_new(1, 2, 3, 1);
    METRICS *before = sample_metrics(s);
    pass_2_s(s);
    work(&s->cgroups[0], 1, 100, 300);
    struct sample_cgroup first = s->cgroups[0];
    s->cgroups[0] = s->cgroups[1];
    s->cgroups[1] = first;
    s->signals[CYCLES].scope = SCOPE_SOCKET; /* so that the other columns move left */
    struct measure instructions = {"", MEASURE_RATE, "instructions"};
    assert_near(sum(before, s, LEVEL_CGROUP, instructions), 150, 1e-9);
    assert_true(isnan(sum(before, s, LEVEL_CGROUP, ipc)));
}

UNIT_TEST(a_row_whose_time_fell_has_restarted_and_is_left_out) {
    SAMPLE *s = sample_new(1, 2, 2, 2);
    METRICS *before = sample_metrics(s);
    pass_2_s(s);
    work(&s->cgroups[0], 1, 100, 300);
    work(&s->cgroups[1], -0.001, 5000, 5000);
    assert_near(sum(before, s, LEVEL_CGROUP, ipc), 3, 1e-9);
    assert_near(sum(before, s, LEVEL_CGROUP, cycles), 50, 1e-9);
    struct measure share = {"", MEASURE_SHARE, "cycles", "instructions", 1, true};
    assert_near(sum(before, s, LEVEL_CGROUP, share), 25, 1e-9);
}

UNIT_TEST(a_table_compared_with_itself_measures_nothing) {
    SAMPLE *s = sample_new(1, 1, 2, 2);
    METRICS *before = sample_metrics(s);
    assert_true(isnan(sum(before, s, LEVEL_CGROUP, cycles)));
    assert_true(isnan(sum(before, s, LEVEL_CPU, cycles)));
    assert_true(isnan(sum(before, s, LEVEL_CGROUP, ipc)));
}

UNIT_TEST(coverage_is_of_one_signals_group_or_of_the_least_counted) {
    SAMPLE *s = sample_new(1, 0, 4, 2);
    METRICS *before = sample_metrics(s);
    pass_2_s(s);
    count(&s->cpus[0].values[0], 0, 2);
    count(&s->cpus[0].values[2], 0, 0.5);
    struct measure coverage = {"", MEASURE_COVERAGE};
    assert_near(sum(before, s, LEVEL_CPU, coverage), 0.25, 1e-9);
    coverage.signal = "instructions";
    assert_near(sum(before, s, LEVEL_CPU, coverage), 1, 1e-9);
}

static struct metrics *scrape_of(const struct sample *s) {
    _cleanup_(buffer_done) struct buffer text = {0};
    struct metrics *scrape;
    sample_render(s, FORMAT_TEXT, false, &text);
    assert_int_equal(scrape_parse(text.data, &scrape, NULL), 0);
    return scrape;
}

UNIT_TEST(top_and_the_status_page_show_the_same_figures) {
    static const char *const titles[][2] = {{"CPU%", "CPUs used"},
                                            {"IPC", "Instructions per cycle"},
                                            {"L3_MPKI", "L3 misses per 1,000 instructions"},
                                            {"MEM_STALL%", "Cycles stalled on memory"},
                                            {"FAULTS/S", "Page faults"},
                                            {"COVER%", "Coverage"}};
    SAMPLE *s = sample_new(2, 1, SIGNAL_MIGRATIONS + 1, 1);
    METRICS *table_before = sample_metrics(s), *scrape_before = scrape_of(s);
    pass_2_s(s);
    s->cgroups[0].cpu_seconds += 1;
    /* The least counted group is one that the page has no column for. */
    for (size_t i = 0; i < s->n_signals; i++)
        count(&s->cgroups[0].values[i], 1000.0 + (double)i, i == SIGNAL_STORES ? 0.125 : 0.5);
    METRICS *table_after = sample_metrics(s), *scrape_after = scrape_of(s);

    _cleanup_(ratios_freep) struct ratios *ratios = NULL;
    _cleanup_(table_freep) struct table *top = NULL;
    struct trends *trends;
    assert_int_equal(ratios_load(&ratios, NULL), 0);
    const struct table_source source = {scrape_before, scrape_after, ratios};
    assert_int_equal(table_build(&source, VIEW_WORKLOADS, &top), 0);
    assert_int_equal(trends_new(&trends), 0);
    assert_int_equal(trends_record(trends, table_before), 0);
    assert_int_equal(trends_record(trends, table_after), 0);
    const struct history *page = trends_history(trends, TRENDS_WORKLOADS);
    for (size_t i = 0; i < ARRAY_SIZE(titles); i++) {
        size_t measure = 0;
        while (strcmp(page->measures[measure].title ?: "", titles[i][1]) != 0)
            measure++;
        assert_near(page->trends[0].points[measure][HISTORY_NEWEST] * (i == 0 ? 100 : 1),
                    top->rows[0].values[table_find_column(top, titles[i][0])], 1e-3);
    }
    assert_near(top->rows[0].values[table_find_column(top, "COVER%")], 12.5, 1e-3);
    trends_free(trends);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_and_columns_are_matched_by_name),
        cmocka_unit_test(a_row_whose_time_fell_has_restarted_and_is_left_out),
        cmocka_unit_test(a_table_compared_with_itself_measures_nothing),
        cmocka_unit_test(coverage_is_of_one_signals_group_or_of_the_least_counted),
        cmocka_unit_test(top_and_the_status_page_show_the_same_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
