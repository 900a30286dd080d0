/* How events are written, whatever the machine. */
#include <errno.h>

#include "collector/perf/plan/event_syntax.h"
#include "tests/support/planned.h"
#include "tests/support/unit.h"

UNIT_TEST(each_form_is_told_apart_and_gives_its_modifiers) {
    static const struct {
        const char *written;
        struct event_spec spec;
    } cases[] = {
        {"cpu/event=0x48,umask=1/", {EVENT_TERMS, "cpu", "event=0x48,umask=1"}},
        {" msr / tsc / \r\n", {EVENT_TERMS, "msr", "tsc"}},
        {"cpu/event=1/u", {EVENT_TERMS, "cpu", "event=1", {.exclude_kernel = true}}},
        {"cpu/event=1/:k", {EVENT_TERMS, "cpu", "event=1", {.exclude_user = true}}},
        {"cpu/event=1/uk", {EVENT_TERMS, "cpu", "event=1"}},
        {"uncore_imc_[0-2]/clockticks/", {EVENT_TERMS, "uncore_imc_[0-2]", "clockticks"}},
        {"papi_ld_ins", {EVENT_PRESET, "", "PAPI_LD_INS"}},
        {"PAPI_LD_INS:u:c=0x10", {EVENT_PRESET, "", "PAPI_LD_INS", {false, true, 16}}},
        {"PAPI_LD_INS:cmask=255", {EVENT_PRESET, "", "PAPI_LD_INS", {.counter_mask = 255}}},
        {"skx::L1D_PEND_MISS:PENDING:c=6", {EVENT_NAMED, "", "skx::L1D_PEND_MISS:PENDING:c=6"}},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        const struct event_spec *expected = &cases[i].spec;
        struct event_spec spec;
        assert_int_equal(event_spec_parse(cases[i].written, &spec, NULL), 0);
        assert_int_equal(spec.form, expected->form);
        assert_string_equal(spec.pmu, expected->pmu);
        assert_string_equal(spec.text, expected->text);
        assert_int_equal(spec.modifiers.exclude_user, expected->modifiers.exclude_user);
        assert_int_equal(spec.modifiers.exclude_kernel, expected->modifiers.exclude_kernel);
        assert_int_equal(spec.modifiers.counter_mask, expected->modifiers.counter_mask);
    }
}

UNIT_TEST(a_mistake_is_named) {
    static const char *const cases[][2] = {
        {"", "expected one event"},
        {"cycles,instructions", "expected one event"},
        {"{cycles}", "expected one event"},
        {"event=0x3c", "as in cpu/event=0x3c/"},
        {"cpu/event=0x3c", "the closing slash is missing"},
        {"cpu//", "not the name of a term"},
        {"/event=1/", "not a PMU's name"},
        {"../type/", "not a PMU's name"},
        {"cpu/../", "not the name of a term"},
        {"cpu/event=1/,cpu/event=2/", "too many slashes"},
        {"cpu/name=label/", "no term says what to count"},
        {"cpu/event=1,event=2/", "event is given twice"},
        {"cpu/event=3c/", "in decimal or after 0x"},
        {"cpu/event=-1/", "must be a number"},
        {"cpu/event=0x/", "must be a number"},
        {"cpu/config=0x10000000000000000/", "at most 64 bits"},
        {"cpu/event=?/", "needs a number"},
        {"cpu/event=1/p", "unknown modifier"},
        {"PAPI_LD_INS:c=256", "from 0 to 255"},
        {"cpu/a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q/", "more than 16 terms"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct event_spec spec;
        struct problem problem;
        assert_int_equal(event_spec_parse(cases[i][0], &spec, &problem), -EINVAL);
        assert_says(problem.text, cases[i][1]);
    }
}

UNIT_TEST(the_longest_event_is_taken_and_one_more_character_is_not) {
    char text[EVENT_MAX_TEXT + 2] = "";
    struct event_spec spec;
    struct problem problem;
    memset(text, 'a', EVENT_MAX_TEXT);
    assert_int_equal(event_spec_parse(text, &spec, &problem), 0);
    text[EVENT_MAX_TEXT] = 'a';
    assert_int_equal(event_spec_parse(text, &spec, &problem), -EINVAL);
    assert_string_equal(problem.text, "longer than 255 characters");
}

UNIT_TEST(a_leading_zero_is_not_octal_and_a_bare_term_is_one) {
    struct event_terms terms;
    assert_int_equal(event_terms_parse("event=010, umask=0X1F,edge,core=?", &terms, NULL), 0);
    assert_int_equal(terms.n, 4);
    assert_int_equal(terms.at[0].value, 10);
    assert_int_equal(terms.at[1].value, 0x1f);
    assert_true(terms.at[2].kind == TERM_BARE && terms.at[2].value == 1);
    assert_int_equal(terms.at[3].kind, TERM_BLANK);
}

UNIT_TEST(a_value_is_spread_over_the_bits_of_its_format) {
    uint64_t config[EVENT_CONFIG_WORDS] = {0xffff};
    assert_int_equal(event_format_apply("config:0-7,32-35", 0x1a0, config), 0);
    assert_int_equal(event_format_apply("config1:0-63", UINT64_MAX, config), 0);
    assert_int_equal(event_format_apply("config2:63", 1, config), 0);
    assert_int_equal(event_format_apply("config:0-7,32-35", 0x1000, config), -ERANGE);
    assert_int_equal(event_format_apply("config3:0-7", 1, config), -EINVAL);
    assert_int_equal(event_format_apply("config:60-64", 1, config), -EINVAL);
    assert_int_equal(config[0], 0x10000ffa0);
    assert_int_equal(config[1], UINT64_MAX);
    assert_int_equal(config[2], 1ULL << 63);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_is_told_apart_and_gives_its_modifiers),
        cmocka_unit_test(a_mistake_is_named),
        cmocka_unit_test(the_longest_event_is_taken_and_one_more_character_is_not),
        cmocka_unit_test(a_leading_zero_is_not_octal_and_a_bare_term_is_one),
        cmocka_unit_test(a_value_is_spread_over_the_bits_of_its_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
