#include "tests/support/unit.h"

#include "exporters/prometheus/negotiate.h"

#define OPENMETRICS "application/openmetrics-text"

static void assert_format(const char *accept, enum format expected) {
    if (negotiate_format(accept) != expected)
        fail_msg("wrong format for Accept: %s", accept);
}

UNIT_TEST(prometheus_2_and_3_get_openmetrics) {
    assert_format(OPENMETRICS ";version=1.0.0," OPENMETRICS ";version=0.0.1;q=0.75,"
                              "text/plain;version=0.0.4;q=0.5,*/*;q=0.1",
                  FORMAT_OPENMETRICS);
    assert_format(OPENMETRICS ";version=1.0.0;escaping=allow-utf-8;q=0.6," OPENMETRICS
                              ";version=0.0.1;q=0.5,text/plain;version=1.0.0;escaping=allow-utf-8;"
                              "q=0.4,text/plain;version=0.0.4;q=0.3,*/*;q=0.2",
                  FORMAT_OPENMETRICS);
    assert_format("application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;"
                  "encoding=delimited;q=0.6," OPENMETRICS ";version=1.0.0;q=0.5,*/*;q=0.1",
                  FORMAT_OPENMETRICS);
    assert_format(OPENMETRICS "; version=0.0.1,text/plain;version=0.0.4;q=0.5", FORMAT_OPENMETRICS);
}

UNIT_TEST(weights_decide_and_order_does_not) {
    assert_format(OPENMETRICS ";q=0.4,text/plain;q=0.5", FORMAT_TEXT);
    assert_format("text/plain;q=0.4," OPENMETRICS ";q=0.5", FORMAT_OPENMETRICS);
    assert_format("text/plain;version=1.0.0," OPENMETRICS ";q=0.5", FORMAT_OPENMETRICS);
    assert_format("*/*," OPENMETRICS ";q=0.5", FORMAT_TEXT);
    assert_format("*/*,text/plain;q=0," OPENMETRICS ";q=0.5", FORMAT_OPENMETRICS);
    assert_format(OPENMETRICS ";q=0", FORMAT_TEXT);
}

UNIT_TEST(case_blanks_and_quotes_do_not_matter) {
    assert_format(" Application/OpenMetrics-Text ;\tVersion=\"1.0.0\" ; Q=0.9 , text/plain;q=0.8",
                  FORMAT_OPENMETRICS);
    assert_format("text/html;x=\"a\\\"," OPENMETRICS ",\"", FORMAT_TEXT);
}

UNIT_TEST(only_a_client_that_names_the_format_of_top_gets_it) {
    assert_format(MEDIA_TYPE_TOP ", text/plain;q=0.5", FORMAT_TOP);
    assert_format(MEDIA_TYPE_TOP ";q=0", FORMAT_TEXT);
    assert_format("text/*", FORMAT_TEXT);
}

UNIT_TEST(everybody_else_gets_text) {
    static const char *const headers[] = {
        NULL,
        "",
        "*/*",
        "text/html,application/xhtml+xml,*/*;q=0.8",
        "application/json",
        ",;=,;",
        "\"\\",
        OPENMETRICS ";version=2.0.0",
        OPENMETRICS ";q=nan",
        OPENMETRICS ";q=",
        OPENMETRICS ";q=7",
        OPENMETRICS "s",
    };
    for (size_t i = 0; i < ARRAY_SIZE(headers); i++)
        assert_format(headers[i], FORMAT_TEXT);
}

UNIT_TEST(gzip_only_when_it_is_welcome) {
    static const char *const yes[] = {"gzip", "GZIP", "x-gzip", "br, gzip;q=0.5", "zstd,gzip", "*"};
    static const char *const no[] = {NULL,     "",           "identity",     "gzip;q=0",
                                     "zstd",   "gzip;q=0,*", "gzip;q=0.000", "gzip;q=0.5,identity",
                                     "gzipped"};
    for (size_t i = 0; i < ARRAY_SIZE(yes); i++)
        assert_true(negotiate_gzip(yes[i]));
    for (size_t i = 0; i < ARRAY_SIZE(no); i++)
        assert_false(negotiate_gzip(no[i]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prometheus_2_and_3_get_openmetrics),
        cmocka_unit_test(weights_decide_and_order_does_not),
        cmocka_unit_test(case_blanks_and_quotes_do_not_matter),
        cmocka_unit_test(only_a_client_that_names_the_format_of_top_gets_it),
        cmocka_unit_test(everybody_else_gets_text),
        cmocka_unit_test(gzip_only_when_it_is_welcome),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
