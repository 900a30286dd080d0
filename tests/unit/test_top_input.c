/* What `memstall top` reads: URLs, series and keys. */
#include "tests/support/unit.h"

#include <errno.h>

#include "cmd/top/client.h"
#include "cmd/top/scrape.h"
#include "cmd/top/terminal.h"
#include "collector/metrics/levels.h"

UNIT_TEST(a_url_may_be_short_or_whole) {
    static const struct {
        const char *text, *url, *authority;
    } good[] = {
        {"http://a.test:9/", "http://a.test:9/metrics", "a.test:9"},
        {"HTTP://a.test", "http://a.test/metrics", "a.test"},
        {"https://a.test/node/1/metrics/", "https://a.test/node/1/metrics", "a.test"},
        {"a.test", "http://a.test:10064/metrics", "a.test"},
        {":9", "http://localhost:9/metrics", "localhost:9"},
        {"[::1]", "http://[::1]:10064/metrics", "[::1]"},
        {"[::1]:9/a", "http://[::1]:9/a/metrics", "[::1]:9"},
    };
    static const char *const bad[] = {
        "",      "http://", "ftp://a", "a:0", "a:65536",   "a:", "::1",  "a/b\r\nC:", "a/b?c",
        "u:p@a", "a b",     "[::1",    "a:b", "file:///a", "/a", "a:9x", "a#b",       "http:///a"};
    for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
        _cleanup_(client_freep) struct client *client = NULL;
        assert_int_equal(client_new(&(struct client_options){good[i].text}, &client, NULL), 0);
        assert_string_equal(client_url(client), good[i].url);
        assert_string_equal(client_authority(client), good[i].authority);
    }
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
        if (client_new(&(struct client_options){bad[i]}, &(struct client *){0}, NULL) != -EINVAL)
            fail_msg("%s is accepted", bad[i]);
}

UNIT_TEST(labels_are_unescaped) {
    char text[] = "# HELP a\n\nmemstall_samples_total 1\n"
                  "memstall_signal_info{x=\"q\\\"}\\\\n\\n\",y=\"\",z=\"1\"} 1.5e3 1700000000\n";
    _cleanup_(metrics_freep) struct metrics *scrape = NULL;
    assert_int_equal(scrape_parse(text, &scrape, NULL), 0);
    assert_string_equal(metrics_label(scrape, "memstall_signal_info", "x"), "q\"}\\n\n");
    assert_string_equal(metrics_label(scrape, "memstall_signal_info", "z"), "1");
    assert_true(metrics_value(scrape, "memstall_signal_info") == 1500);
}

static void assert_refused(const char *text, const char *why) {
    _cleanup_free_ char *copy = strdup(text);
    struct metrics *scrape;
    struct problem problem;
    assert_true(scrape_parse(copy, &scrape, &problem) < 0);
    assert_non_null(strstr(problem.text, why));
}

UNIT_TEST(other_text_and_too_much_of_it_are_refused) {
    static const char *const others[] = {"", "node_load1 1\n", "<html>\n",
                                         "memstall_samples_total 1",
                                         "memstall_samples_total 1\na{b=\"c\\\n"};
    for (size_t i = 0; i < ARRAY_SIZE(others); i++)
        assert_refused(others[i], "not memstall's metrics");
    _cleanup_(buffer_done) struct buffer text = {0};
    for (int i = 0; i <= SCRAPE_MAX_SIGNALS; i++)
        buffer_printf(&text, "memstall_cpu_s%d_total{cpu=\"0\"} 1\n", i);
    assert_refused(text.data, "64 signals");
}

static void assert_limit(const char *start, const char *end, int limit) {
    _cleanup_(buffer_done) struct buffer text = {0};
    _cleanup_(metrics_freep) struct metrics *scrape = NULL;
    buffer_puts(&text, "memstall_samples_total 1\n");
    for (int i = 0; i < limit; i++)
        buffer_printf(&text, "%s%d%s 1\n", start, i, end);
    _cleanup_free_ char *copy = strdup(text.data);
    assert_int_equal(scrape_parse(copy, &scrape, NULL), 0);
    for (int i = limit; i < 2 * limit + 16; i++)
        buffer_printf(&text, "%s%d%s 1\n", start, i, end);
    assert_refused(text.data, "the reply has more than");
}

UNIT_TEST(core_types_and_reports_are_limited) {
    assert_limit("memstall_cpu_cycles_total{microarch=\"", "\"}", SCRAPE_MAX_CORE_TYPES);
    assert_limit("memstall_signal_info{signal=\"", "\"}",
                 2 * SCRAPE_MAX_SIGNALS * SCRAPE_MAX_CORE_TYPES);
}

UNIT_TEST(the_counters_of_a_cgroups_files_are_no_signals) {
    char text[] = "memstall_samples_total 1\n"
                  "memstall_cgroup_refaults_total{cgroup=\"/a\"} 1\n"
                  "memstall_cgroup_pressure_seconds_total{cgroup=\"/a\",kind=\"some\"} 1\n";
    _cleanup_(metrics_freep) struct metrics *scrape = NULL;
    assert_int_equal(scrape_parse(text, &scrape, NULL), 0);
    assert_int_equal(level_block(scrape, LEVEL_CGROUP).n_rows, 0);
}

UNIT_TEST(an_unknown_sequence_is_one_key_that_does_nothing) {
    static const int keys[] = {'r',      KEY_UP,  KEY_DOWN, KEY_PAGE_DOWN,
                               KEY_NONE, KEY_END, 'q',      KEY_NONE};
    const char *input = "r\033[A\033OB\033[6~\033[1;5Q\033[4~q\033[";
    for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
        assert_int_equal(terminal_next_key(&input), keys[i]);
    assert_string_equal(input, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_url_may_be_short_or_whole),
        cmocka_unit_test(labels_are_unescaped),
        cmocka_unit_test(other_text_and_too_much_of_it_are_refused),
        cmocka_unit_test(core_types_and_reports_are_limited),
        cmocka_unit_test(the_counters_of_a_cgroups_files_are_no_signals),
        cmocka_unit_test(an_unknown_sequence_is_one_key_that_does_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
