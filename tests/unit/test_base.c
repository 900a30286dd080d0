/* CPU lists, text and buffers. */
#include "tests/support/unit.h"

#include <errno.h>

#include "base/cpuset.h"
#include "base/hash_table.h"
#include "base/text.h"

static void check_list(const char *text, const char *canonical, unsigned count) {
    _cleanup_(buffer_done) struct buffer b = {0};
    struct cpuset set;
    assert_int_equal(cpuset_parse(text, &set), 0);
    assert_int_equal(cpuset_count(&set), count);
    buffer_puts(&b, "");
    cpuset_format(&set, &b);
    assert_string_equal(b.data, canonical);
}

UNIT_TEST(cpu_lists_are_read_as_the_kernel_and_people_write_them) {
    check_list("", "", 0);
    check_list("0,2-3\n", "0,2-3", 3);
    check_list(" 8 , 2 - 5,3", "2-5,8", 5);
    check_list("0-11:2/4", "0-1,4-5,8-9", 6);
    check_list("63-64,8191", "63-64,8191", 3);
}

UNIT_TEST(bad_cpu_lists_are_refused) {
    static const char *const bad[] = {"-1", "3-1", "1,",      ",1",   "1 2",
                                      "a",  "1-",  "0-7:3/2", "0-7:1"};
    struct cpuset set;
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
        assert_int_equal(cpuset_parse(bad[i], &set), -EINVAL);
    assert_int_equal(cpuset_parse("8192", &set), -ERANGE);
    assert_int_equal(cpuset_parse("0-99999999999999999999999", &set), -ERANGE);
}

UNIT_TEST(cpu_masks_are_read_with_the_highest_word_first) {
    static const char *const same[][2] = {{"0", ""},
                                          {"f\n", "0-3"},
                                          {"00000000,00000101", "0,8"},
                                          {"3,80000000,0000000F", "0-3,63-65"}};
    struct cpuset mask, list;
    for (size_t i = 0; i < ARRAY_SIZE(same); i++) {
        assert_int_equal(cpuset_parse_mask(same[i][0], &mask), 0);
        assert_int_equal(cpuset_parse(same[i][1], &list), 0);
        assert_memory_equal(&mask, &list, sizeof(mask));
    }
}

UNIT_TEST(bad_cpu_masks_are_refused) {
    static const char *const bad[] = {"", "1,", ",1", "0x1", "0-3", "123456789", "(null)"};
    struct cpuset set;
    for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
        assert_int_equal(cpuset_parse_mask(bad[i], &set), -EINVAL);
    _cleanup_(buffer_done) struct buffer wide = {0};
    buffer_puts(&wide, "1");
    for (int i = 0; i < CPUSET_SIZE / 32; i++)
        buffer_puts(&wide, ",00000000");
    assert_int_equal(cpuset_parse_mask(wide.data, &set), -ERANGE);
}

static void check_text(void (*append)(struct buffer *, const char *), const char *text,
                       const char *expected) {
    _cleanup_(buffer_done) struct buffer b = {0};
    append(&b, text);
    assert_string_equal(b.data, expected);
}

UNIT_TEST(only_printable_utf8_passes_unescaped) {
    check_text(text_append_printable, "caf\xc3\xa9 \xf0\x9f\x90\x8c",
               "caf\xc3\xa9 \xf0\x9f\x90\x8c");
    check_text(text_append_printable, "\x1b[2J\n\xff", "\\x1b[2J\\x0a\\xff");
    check_text(text_append_printable, "\xc2\x9b", "\\xc2\\x9b");                   /* C1 */
    check_text(text_append_printable, "\xc0\xaf", "\\xc0\\xaf");                   /* overlong */
    check_text(text_append_printable, "\xed\xa0\x80", "\\xed\\xa0\\x80");          /* surrogate */
    check_text(text_append_printable, "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"); /* too high */
    check_text(text_append_printable, "\xe2\x82", "\\xe2\\x82");                   /* cut short */
}

UNIT_TEST(the_nearest_name_is_suggested) {
    static const char *const names[] = {"l2_misses", "l3_misses", "interval"};
    assert_string_equal(text_nearest("L3-miss", names, 3), "l3_misses");
    assert_string_equal(text_nearest("intervall", names, 3), "interval");
    assert_string_equal(text_nearest("itnervla", names, 3), "interval");
    assert_null(text_nearest("x", names, 0));
    assert_string_equal(text_guess("l2_mises", names, 3).text, "did you mean l2_misses? ");
}

UNIT_TEST(no_name_is_suggested_unless_it_is_close) {
    static const char *const names[] = {"l3_misses", "top", "amdzen2", "core2", "skylake"};
    static const char *const words[] = {"",      "to",        "stat",    "milan",    "genoa",
                                        "cache", "l4_misses", "amdzen7", "amdzen22", "kabylake"};
    for (size_t i = 0; i < ARRAY_SIZE(words); i++)
        assert_string_equal(text_guess(words[i], names, ARRAY_SIZE(names)).text, "");
}

UNIT_TEST(a_buffer_grows_and_remembers_a_failure) {
    struct buffer b = {0};
    for (int i = 0; i < 100; i++)
        buffer_printf(&b, "%300d", i);
    assert_int_equal(strlen(b.data), 30000);
    assert_false(buffer_reserve(&b, SIZE_MAX / 2));
    buffer_puts(&b, "more");
    assert_null(buffer_take(&b));
}

UNIT_TEST(a_hash_table_finds_every_member_as_it_grows_and_shrinks) {
    static struct hash_link links[1000];
    struct hash_table table = {0};
    assert_null(hash_table_find(&table, 0));
    for (size_t i = 0; i < ARRAY_SIZE(links); i++)
        hash_table_add(&table, &links[i], i / 2);
    for (size_t i = 0; i < ARRAY_SIZE(links); i++) {
        size_t n_found = 0;
        for (struct hash_link *l = hash_table_find(&table, i / 2); l; l = hash_table_find_next(l))
            n_found++;
        assert_int_equal(n_found, 2 - i % 2);
        hash_table_remove(&table, &links[i]);
        hash_table_remove(&table, &links[i]);
        assert_int_equal(table.size, ARRAY_SIZE(links) - i - 1);
    }
    hash_table_done(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpu_lists_are_read_as_the_kernel_and_people_write_them),
        cmocka_unit_test(bad_cpu_lists_are_refused),
        cmocka_unit_test(cpu_masks_are_read_with_the_highest_word_first),
        cmocka_unit_test(bad_cpu_masks_are_refused),
        cmocka_unit_test(only_printable_utf8_passes_unescaped),
        cmocka_unit_test(the_nearest_name_is_suggested),
        cmocka_unit_test(no_name_is_suggested_unless_it_is_close),
        cmocka_unit_test(a_buffer_grows_and_remembers_a_failure),
        cmocka_unit_test(a_hash_table_finds_every_member_as_it_grows_and_shrinks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
