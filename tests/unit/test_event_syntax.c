/* How events are written, whatever the machine. */
#include <errno.h>

#include "collector/perf/plan/event_syntax.h"
#include "tests/support/planned.h"
#include "tests/support/unit.h"

/* `expected` is the modes that are counted, and then the terms. */
static void assert_modifiers(const struct event_modifiers *m, const char *expected) {
    _cleanup_(buffer_done) struct buffer b = {0};
    buffer_printf(&b, "%s%s", m->exclude_user ? "" : "u", m->exclude_kernel ? "" : "k");
    for (size_t i = 0; i < m->terms.n; i++)
        buffer_printf(&b, " %s=%u", m->terms.at[i].name, (unsigned)m->terms.at[i].value);
    assert_string_equal(b.data, expected);
}

UNIT_TEST(each_form_is_told_apart_and_gives_its_modifiers) {
    static const struct {
        const char *written;
        enum event_form form;
        const char *pmu, *text, *modifiers;
    } cases[] = {
        {"cpu/event=0x48,umask=1/", EVENT_TERMS, "cpu", "event=0x48,umask=1", "uk"},
        {" msr / tsc / \r\n", EVENT_TERMS, "msr", "tsc", "uk"},
        {"cpu/event=1/u", EVENT_TERMS, "cpu", "event=1", "u"},
        {"cpu/event=1/:k", EVENT_TERMS, "cpu", "event=1", "k"},
        {"cpu/event=1,name='a/b,c'/uk", EVENT_TERMS, "cpu", "event=1,name='_____'", "uk"},
        {"uncore_imc_[0-2]/clockticks/", EVENT_TERMS, "uncore_imc_[0-2]", "clockticks", "uk"},
        {"cycles/period=1000/pp", EVENT_TERMS, "cycles", "period=1000", "uk"},
        {"papi_ld_ins", EVENT_PRESET, "", "PAPI_LD_INS", "uk"},
        {"PAPI_LD_INS:u:c=0x10", EVENT_PRESET, "", "PAPI_LD_INS", "u cmask=16"},
        {"skx::L1D_PEND_MISS:PENDING:c=6", EVENT_NAMED, "", "skx::L1D_PEND_MISS:PENDING:c=6", "uk"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct event_spec spec;
        assert_int_equal(event_spec_parse(cases[i].written, &spec, NULL), 0);
        assert_int_equal(spec.form, cases[i].form);
        assert_string_equal(spec.pmu, cases[i].pmu);
        assert_string_equal(spec.text, cases[i].text);
        assert_modifiers(&spec.modifiers, cases[i].modifiers);
    }
}

/* From perf-list(1), libpfm4's attribute tables, and the formulas in Intel's perfmon. */
UNIT_TEST(modifiers_mean_what_they_do_where_they_come_from) {
    static const char *const cases[][2] = {
        {"upp", "u"},
        {":kPSWb", "k"},
        {"ukh", "uk"},
        {"GH", "uk"},
        {"uc=6", "u cmask=6"},
        {":U:C=6:E:I=1", "u cmask=6 edge=1 inv=1"},
        {":u=0:k=1", "k"},
        {":mg:mh", "uk"},
        {":t:i:e=0", "uk any=1 inv=1 edge=0"},
        {":period=1000:precise=2:excl=0", "uk"},
        {":c6:e1:i1:SUP", "k cmask=6 edge=1 inv=1"},
        {":USER:u0x80", "u umask=128"},
        {":c8:eq1", "uk cmask=8 eq=1"},
        {":ocr_msr_val=0x10001", "uk offcore_rsp=65537"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct event_modifiers modifiers;
        assert_int_equal(event_modifiers_parse(cases[i][0], &modifiers, NULL), 0);
        assert_modifiers(&modifiers, cases[i][1]);
    }
}

UNIT_TEST(no_modifier_that_changes_a_count_is_dropped) {
    static const char *const refused[] = {
        "G",   "H",       "uH",  "mg", "mh", "mg=0:mh=1", "g",        "h",       "hv",
        "I",   "uI",      "D",   "ue", "R",  "excl",      "pinned=1", "percore", "retire_latency",
        "u=0", "u=0:k=0", "c256"};
    static const char *const unknown[] = {"z", "c", "c=", "u1", "ui", "cpu=3", "PENDING", "c6x"};
    struct event_modifiers modifiers;
    for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
        assert_int_equal(event_modifiers_parse(refused[i], &modifiers, NULL), -EOPNOTSUPP);
    for (size_t i = 0; i < ARRAY_SIZE(unknown); i++)
        assert_int_equal(event_modifiers_parse(unknown[i], &modifiers, NULL), -EINVAL);
}

UNIT_TEST(a_mistake_is_named) {
    static const char *const cases[][2] = {
        {"", "expected one event"},
        {"cycles,instructions", "expected one event"},
        {"name='a/b'", "expected one event"},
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
        {"cpu/event=1/z", "unknown modifier"},
        {"cpu/event=1,cmask=1/e", "perf's \"exclusive\""},
        {"cpu/event=1/H", "guests and their host alike"},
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
        cmocka_unit_test(modifiers_mean_what_they_do_where_they_come_from),
        cmocka_unit_test(no_modifier_that_changes_a_count_is_dropped),
        cmocka_unit_test(a_mistake_is_named),
        cmocka_unit_test(the_longest_event_is_taken_and_one_more_character_is_not),
        cmocka_unit_test(a_leading_zero_is_not_octal_and_a_bare_term_is_one),
        cmocka_unit_test(a_value_is_spread_over_the_bits_of_its_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
