#include <math.h>

#include "cmd/survey/json_output.h"
#include "tests/support/unit.h"

static void assert_prints(json_t *value, const char *expected) {
    _cleanup_(buffer_done) struct buffer b = {0};
    _cleanup_(buffer_done) struct buffer wanted = {0};
    json_output_append(&b, json_output_push(json_array(), value), 0);
    buffer_printf(&wanted, "[\n  %s\n]\n", expected);
    assert_string_equal(b.data, wanted.data);
}

UNIT_TEST(any_bytes_make_a_string) {
    assert_prints(json_output_text(""), "\"\"");
    assert_prints(json_output_text("a\"b\\\n\x1b"), "\"a\\\"b\\\\\\n\\u001B\"");
    assert_prints(json_output_text("caf\xc3\xa9"), "\"caf\\u00E9\"");
    assert_prints(json_output_text("\xff \xe2\x82"), "\"\\u00FF \\u00E2\\u0082\"");
    assert_prints(json_output_text(NULL), "null");
}

UNIT_TEST(any_double_makes_a_value) {
    assert_prints(json_output_number(64), "64");
    assert_prints(json_output_number(0.25), "0.25");
    assert_prints(json_output_number(1e20), "1e20");
    assert_prints(json_output_number(NAN), "null");
}

UNIT_TEST(a_failed_allocation_reaches_the_buffer) {
    _cleanup_(buffer_done) struct buffer b = {0};
    json_t *array = json_output_push(json_array(), NULL);
    json_output_append(&b, json_pack("{so}", "a", json_output_push(array, json_string("b"))), 0);
    assert_true(b.failed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_make_a_string),
        cmocka_unit_test(any_double_makes_a_value),
        cmocka_unit_test(a_failed_allocation_reaches_the_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
