/* The text of a scrape. */
#include "tests/support/unit.h"

#include <float.h>
#include <stdio.h>

#include "base/random.h"
#include "exporters/prometheus/scrape.h"
#include "tests/support/golden.h"
#include "tests/support/gunzip.h"
#include "tests/support/sample_metrics.h"

static void assert_golden(enum format format, const char *path) {
    _cleanup_(buffer_done) struct buffer text = {0};
    sample_render(sample_varied(), format, false, &text);
    char *version = strstr(text.data, "memstall_build_info{version=\"" MEMSTALL_VERSION "\"} 1\n");
    assert_non_null(version);
    /* So that a release does not change the files. */
    version = strchr(version, '"') + 1;
    memmove(version, version + strlen(MEMSTALL_VERSION),
            strlen(version + strlen(MEMSTALL_VERSION)) + 1);

    assert_matches_golden(text.data, path);
}

UNIT_TEST(text_matches_the_golden_scrape) {
    assert_golden(FORMAT_TEXT, "tests/unit/golden/scrape.txt");
}

UNIT_TEST(openmetrics_matches_the_golden_scrape) {
    assert_golden(FORMAT_OPENMETRICS, "tests/unit/golden/scrape.openmetrics.txt");
}

/* The series' line, or "" if there is none. */
static char *series_of(double value) {
    _cleanup_(buffer_done) struct buffer text = {0};
    _cleanup_(metrics_freep) struct metrics *m = metrics_new();
    metrics_add_value(m, "x", METRIC_GAUGE, value, "Help.");
    assert_int_equal(scrape_render((const struct metrics *[]){m}, 1, FORMAT_TEXT, false, &text), 0);
    return strdup(text.size ? strstr(text.data, "\nx ") + 1 : "");
}

UNIT_TEST(numbers_are_exact_and_short) {
    static const struct {
        double value;
        const char *line;
    } cases[] = {
        {0, "x 0\n"},
        {-0.0, "x 0\n"},
        {10, "x 10\n"},
        {100.5, "x 100.5\n"},
        {0.1, "x 0.1\n"},
        {1e-9, "x 0.000000001\n"},
        {1e-12, "x 0\n"},
        {9.9999999999, "x 10\n"},
        {0x1p63 - 1024, "x 9223372036854774784\n"},
        {0x1p64, "x 1.8446744073709552e+19\n"},
        {DBL_MAX, "x 1.7976931348623157e+308\n"},
        {NAN, ""},
        {INFINITY, ""},
        {-1, ""},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        _cleanup_free_ char *line = series_of(cases[i].value);
        assert_string_equal(line, cases[i].line);
    }
}

UNIT_TEST(rounding_never_makes_a_counter_fall) {
    uint64_t seed = 1;
    double previous = 0;
    for (double value = 1e-10; value < 1e20;) {
        _cleanup_free_ char *line = series_of(value);
        double shown = strtod(line + 2, NULL);
        assert_true(shown >= previous && fabs(shown - value) <= 1e-9);
        previous = shown;
        value = random_next(&seed) % 2 ? nextafter(value, INFINITY)
                                       : value * (1 + random_unit(&seed) / 100);
    }
}

UNIT_TEST(a_compressed_scrape_holds_the_same_text) {
    for (size_t n_cgroups = 0; n_cgroups <= 1500; n_cgroups += 300) {
        _cleanup_(sample_freep) struct sample *s = sample_new(4, n_cgroups, 9, 3);
        _cleanup_(buffer_done) struct buffer plain = {0}, packed = {0};
        sample_render(s, FORMAT_OPENMETRICS, false, &plain);
        sample_render(s, FORMAT_OPENMETRICS, true, &packed);
        assert_gunzips_to(&packed, &plain);
        assert_true(packed.size < plain.size / (n_cgroups ? 5 : 2));
    }
}

UNIT_TEST(gzip_takes_data_that_does_not_compress) {
    assert_gzip_takes_noise();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_matches_the_golden_scrape),
        cmocka_unit_test(openmetrics_matches_the_golden_scrape),
        cmocka_unit_test(numbers_are_exact_and_short),
        cmocka_unit_test(rounding_never_makes_a_counter_fall),
        cmocka_unit_test(a_compressed_scrape_holds_the_same_text),
        cmocka_unit_test(gzip_takes_data_that_does_not_compress),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
