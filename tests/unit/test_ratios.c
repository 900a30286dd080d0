/* Reading config/ratios.yaml. */
#include "tests/support/unit.h"

#include <errno.h>

#include "base/buffer.h"
#include "config/ratios.h"

#define RATIOS _cleanup_(ratios_freep) struct ratios
#define SIGNALS "numerator: loads, denominator: cycles"

UNIT_TEST(the_embedded_file_is_valid) {
    RATIOS *ratios = NULL;
    struct problem problem;
    if (ratios_load(&ratios, &problem) < 0)
        fail_msg("%s", problem.text);
    assert_true(ratios->n > 0);
}

UNIT_TEST(an_entry_has_its_fields_or_their_defaults) {
    RATIOS *ratios = NULL;
    assert_int_equal(ratios_parse("a: {" SIGNALS "}\n"
                                  "b_share: {numerator: loads, rest: stores, scale: 10, page: B,\n"
                                  "          together: essential}\n",
                                  &ratios, NULL),
                     0);
    const struct ratio *a = &ratios->items[0], *b = &ratios->items[1];
    assert_true(a->numerator == SIGNAL_LOADS && a->other == SIGNAL_CYCLES && a->scale == 1);
    assert_true(!a->other_is_rest && !a->is_share && !a->page_title && a->together == TOGETHER_NO);
    assert_true(b->other == SIGNAL_STORES && b->other_is_rest && b->is_share && b->scale == 10);
    assert_true(b->together == TOGETHER_ESSENTIAL);
    assert_string_equal(b->page_title, "B");
}

static void assert_names(const struct ratio **list, size_t n, const char *names) {
    assert_int_equal(n, strlen(names));
    for (size_t i = 0; i < n; i++)
        assert_int_equal(list[i]->name[0], names[i]);
}

UNIT_TEST(ranks_order_the_ratios_and_ties_keep_the_files_order) {
    RATIOS *ratios = NULL;
    assert_int_equal(ratios_parse("a: {" SIGNALS ", top: {title: A}}\n"
                                  "b: {" SIGNALS ", top: {title: B, rank: 2}, minimal: 9}\n"
                                  "c: {" SIGNALS ", minimal: 3}\n"
                                  "d: {" SIGNALS ", top: {title: D, rank: 2}}\n"
                                  "e: {" SIGNALS ", top: {title: E, rank: 1}}\n",
                                  &ratios, NULL),
                     0);
    const struct ratio *list[RATIOS_MAX];
    assert_names(list, ratios_ranked(ratios, RANKING_TOP, list), "ebda");
    assert_names(list, ratios_ranked(ratios, RANKING_MINIMAL, list), "cb");
}

static void assert_refused(const char *text, const char *why) {
    struct ratios *ratios;
    struct problem problem;
    assert_int_equal(ratios_parse(text, &ratios, &problem), -EINVAL);
    if (!strstr(problem.text, why))
        fail_msg("%s", problem.text);
}

UNIT_TEST(a_wrong_entry_is_refused_with_its_place) {
    assert_refused("a:", "needs a numerator");
    assert_refused("a: {" SIGNALS ", rest: stores}", "either a denominator or a rest");
    assert_refused("a:\n  numerator: lods\n  rest: stores", "ratios.yaml:2: a.numerator");
    assert_refused("a: {numerator: [loads], rest: stores}", "built-in signal");
    assert_refused("a: {numerator: dram_read_bytes, denominator: cycles}", "of the scope cpu");
    assert_refused("a: {" SIGNALS ", scale: 0}", "scale");
    assert_refused("a: {" SIGNALS ", mark: 5%}", "a number above 0");
    assert_refused("a: {" SIGNALS ", mark: 0.5}", "needs a column in top");
    assert_refused("a: {" SIGNALS ", stands_in_for: ipc}", "built-in signal");
    assert_refused("a: {" SIGNALS ", top: {name: A}}", "name");
    assert_refused("a: {" SIGNALS ", top: {title: A B}}", "one word");
    _cleanup_(buffer_done) struct buffer many = {0};
    for (int i = 0; i <= RATIOS_MAX; i++)
        buffer_printf(&many, "r%d: {" SIGNALS "}\n", i);
    assert_refused(many.data, "more than 64");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_embedded_file_is_valid),
        cmocka_unit_test(an_entry_has_its_fields_or_their_defaults),
        cmocka_unit_test(ranks_order_the_ratios_and_ties_keep_the_files_order),
        cmocka_unit_test(a_wrong_entry_is_refused_with_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
