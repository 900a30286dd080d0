/* The figures of `memstall top`, and their form, from what the daemon really renders. */
#include "tests/support/unit.h"

#include <errno.h>
#include <locale.h>

#include "cmd/top/field.h"
#include "cmd/top/omissions.h"
#include "cmd/top/render.h"
#include "tests/support/sample_metrics.h"

#define PAIR _cleanup_(pair_done) struct pair
#define TEXT _cleanup_(buffer_done) struct buffer

/* The varied sample, scraped before and after a test changes it. */
struct pair {
    struct sample *sample;
    struct metrics *before, *after;
    struct ratios *ratios;
    struct table *table;
};

static void pair_done(struct pair *p) {
    table_free(p->table);
    ratios_free(p->ratios);
    metrics_free(p->before);
    metrics_free(p->after);
}

static struct metrics *scrape_of(const struct sample *sample) {
    TEXT text = {0};
    struct metrics *scrape;
    sample_render(sample, FORMAT_TEXT, false, &text);
    assert_int_equal(scrape_parse(text.data, &scrape, NULL), 0);
    return scrape;
}

/* Two seconds pass on each CPU, socket and cache. */
static struct pair begin(struct sample *s) {
    struct pair p = {s, scrape_of(s)};
    assert_int_equal(ratios_load(&p.ratios, NULL), 0);
    for (size_t i = 0; i < s->n_cpus; i++)
        s->cpus[i].enabled_seconds += 2;
    for (size_t i = 0; i < s->n_uncore; i++)
        s->uncore[i].enabled_seconds += 2;
    return p;
}

static void finish(struct pair *p, enum view view) {
    table_free(TAKE_PTR(p->table));
    p->after = p->after ?: scrape_of(p->sample);
    assert_int_equal(
        table_build(&(struct table_source){p->before, p->after, p->ratios}, view, &p->table), 0);
}

static void count(struct count *value, double events, double seconds) {
    value->total += events;
    value->counted_seconds += seconds;
}

static void work(struct sample_cgroup *row, double seconds, double cycles, double instructions) {
    row->cpu_seconds += seconds;
    count(&row->values[CYCLES], cycles, seconds);
    count(&row->values[INSTRUCTIONS], instructions, seconds);
}

static double cell(const struct pair *p, const char *name, const char *microarch,
                   const char *title) {
    int column = table_find_column(p->table, title);
    assert_true(column >= 0);
    for (const struct table_row *r = p->table->rows; r < p->table->rows + p->table->n_rows; r++)
        if (strcmp(r->name, name) == 0 && strcmp(r->microarch, microarch) == 0)
            return r->values[column];
    fail_msg("no row %s on %s", name, microarch);
    return NAN;
}

UNIT_TEST(a_workload_sums_the_cgroups_that_have_both_parts_and_keeps_core_types_apart) {
    struct sample *s = sample_varied();
    s->cgroups[0].labels.workload = "shop/cart/app";
    s->cgroups[0].values[L3_MISSES] = (struct count){NAN, NAN};
    PAIR p = begin(s);
    work(&s->cgroups[0], 1, 1000, 4000);
    work(&s->cgroups[1], 2, 3000, 2000);
    work(&s->cgroups[2], 0.5, 100, 10);
    count(&s->cgroups[1].values[L3_MISSES], 8, 0.5);
    count(&s->cgroups[2].values[CUSTOM], 30, 0.5);
    finish(&p, VIEW_WORKLOADS);

    assert_near(cell(&p, "shop/cart/app", "big", "cpu"), 150, 1e-9);
    assert_near(cell(&p, "shop/cart/app", "big", "ipc"), 1.5, 1e-9);
    assert_near(cell(&p, "shop/cart/app", "big", "l3_mpki"), 4, 1e-9);
    assert_near(cell(&p, "shop/cart/app", "big", "COVER%"), 50, 1e-9);
    assert_near(cell(&p, "shop/cart/app", "big", "cycles/s"), 2000, 1e-9);
    assert_near(cell(&p, "shop/cart/app", "little", "ipc"), 0.1, 1e-9);
    assert_near(cell(&p, "shop/cart/app", "little", "custom_odd"), 15, 1e-9);
    assert_true(isnan(cell(&p, "shop/cart/app", "little", "l3_mpki")));
    assert_int_equal(table_find_column(p.table, "faults"), -ENOENT);
}

UNIT_TEST(what_was_not_measured_is_no_number) {
    struct sample *s = sample_varied();
    s->n_cgroups--;
    PAIR p = begin(s);
    s->n_cgroups++;
    s->cgroups[3].labels.cgroup = "/new";
    work(&s->cgroups[1], 1, 1000, 2000);
    work(&s->cgroups[2], 1, -1, 10);
    finish(&p, VIEW_CGROUPS);

    const char *pod = s->cgroups[1].labels.cgroup;
    assert_near(cell(&p, pod, "big", "ipc"), 2, 1e-9);
    assert_true(isnan(cell(&p, pod, "big", "l3_mpki"))); /* its group got no slice */
    assert_true(isnan(cell(&p, pod, "little", "ipc")));  /* a counter fell */
    assert_true(isnan(cell(&p, "/new", "big", "cpu")));
    assert_true(cell(&p, "/", "big", "cpu") == 0 && isnan(cell(&p, "/", "big", "ipc")));
}

UNIT_TEST(a_ratio_that_lacks_its_divisor_leaves_the_other_columns_alone) {
    struct sample *s = sample_varied();
    s->signals[INSTRUCTIONS].name = "custom_other";
    PAIR p = begin(s);
    work(&s->cgroups[0], 1, 1000, 4000);
    finish(&p, VIEW_CGROUPS);

    assert_int_equal(table_find_column(p.table, "l3_mpki"), -ENOENT);
    assert_near(cell(&p, "/", "big", "cycles/s"), 500, 1e-9);
}

UNIT_TEST(sockets_and_caches_have_rates_of_their_own) {
    PAIR p = begin(sample_varied());
    count(&p.sample->uncore[0].values[DRAM_READS], 5e9, 2);
    count(&p.sample->uncore[1].values[SHARED_MISSES], 600, 0.5);
    finish(&p, VIEW_SOCKETS);
    TEXT text = {0};
    layout_put_plain(p.table, &text);
    assert_string_equal(text.data, "SOCKET COVER% READ_BYTES/S\n"
                                   "1         100 2500000000.0\n");
    finish(&p, VIEW_CACHES);
    assert_near(cell(&p, "1/3", "", "misses"), 300, 1e-9);
    assert_near(cell(&p, "1/3", "", "cover"), 25, 1e-9);
}

static void assert_order(struct table *t, const char *column, bool reversed, const char *names) {
    TEXT order = {0};
    table_sort(t, table_find_column(t, column), reversed);
    for (size_t i = 0; i < t->n_rows; i++)
        buffer_printf(&order, "%s ", t->rows[i].name);
    assert_string_equal(order.data, names);
}

UNIT_TEST(numbers_fall_names_rise_and_gaps_come_last) {
    struct sample *s = sample_varied();
    const char *names[] = {"w10", "w9", "w100", "idle"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        s->cgroups[i].labels.workload = names[i];
    PAIR p = begin(s);
    work(&s->cgroups[0], 1, 100, 300);
    work(&s->cgroups[1], 1, 100, 100);
    work(&s->cgroups[2], 1, 100, 200);
    finish(&p, VIEW_WORKLOADS);
    assert_order(p.table, "IPC", false, "w10 w100 w9 idle ");
    assert_order(p.table, "IPC", true, "w9 w100 w10 idle ");
    assert_order(p.table, "name", false, "idle w9 w10 w100 ");
    assert_order(p.table, "workload", true, "w100 w10 w9 idle ");
}

UNIT_TEST(absent_signals_are_listed_by_status_and_core_type) {
    _cleanup_(metrics_freep) struct metrics *scrape = scrape_of(sample_varied());
    TEXT text = {0};
    omissions_put_signals(scrape, &text);
    assert_string_equal(text.data, "Not counted, as starved on big: custom_odd; "
                                   "unsupported on little: l3_misses");
}

UNIT_TEST(a_name_fills_its_width_exactly_and_stays_text) {
    static const struct {
        const char *name;
        int width;
        const char *shown;
    } cases[] = {
        {"/a/b", 6, "/a/b  "},
        {"/system.slice/a/db.service", 15, "~/a/db.service "},
        {"/kubepods/cri-0123456789.scope", 12, "~/cri-01234~"},
        {"postgresql.service", 8, "postgre~"},
        {"\u65e5\u672c\u8a9e", 4, "\u65e5~ "},
        {"\033[2J\n\xff", 16, "\\x1b[2J\\x0a\\xff "},
        {"\u202eab", 14, "\\xe2\\x80\\xaeab"},
        {"/a/b", 1, "~"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        TEXT text = {0};
        field_put(&text, cases[i].name, cases[i].width, false);
        assert_string_equal(text.data, cases[i].shown);
    }
}

UNIT_TEST(numbers_on_the_screen_fit_six_columns) {
    static const struct {
        double value;
        const char *shown;
    } cases[] = {{0, "0.0"},
                 {999.94, "999.9"},
                 {999.96, "1.00 k"},
                 {999960, "1.00 M"},
                 {10610580255.5, "10.6 G"},
                 {99949, "99.9 k"},
                 {123456, "123 k"},
                 {NAN, "-"}};
    char text[FIELD_NUMBER_SIZE];
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        field_format_number(&(struct measure){.kind = MEASURE_RATE}, cases[i].value, true, text);
        assert_string_equal(text, cases[i].shown);
    }
    field_format_number(&(struct measure){.kind = MEASURE_COVERAGE}, 0.3, true, text);
    assert_string_equal(text, "0.3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_workload_sums_the_cgroups_that_have_both_parts_and_keeps_core_types_apart),
        cmocka_unit_test(what_was_not_measured_is_no_number),
        cmocka_unit_test(a_ratio_that_lacks_its_divisor_leaves_the_other_columns_alone),
        cmocka_unit_test(sockets_and_caches_have_rates_of_their_own),
        cmocka_unit_test(numbers_fall_names_rise_and_gaps_come_last),
        cmocka_unit_test(absent_signals_are_listed_by_status_and_core_type),
        cmocka_unit_test(a_name_fills_its_width_exactly_and_stays_text),
        cmocka_unit_test(numbers_on_the_screen_fit_six_columns),
    };
    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
