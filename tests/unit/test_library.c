/* Loading a shared library at run time. */
#include "tests/support/unit.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "base/library.h"

static struct {
    LIBRARY_FUNCTION(zlibVersion);
    void (*no_such_function)(void);
} z;

UNIT_TEST(a_loaded_function_can_be_called) {
    const struct library_symbol symbols[] = {LIBRARY_SYMBOL(z, zlibVersion), {0}};
    for (int i = 0; i < 2; i++)
        assert_int_equal(library_load("libz.so.1", "zlib1g", symbols, NULL), 0);
    assert_string_equal(z.zlibVersion(), zlibVersion());
}

UNIT_TEST(what_is_missing_is_named_with_its_package) {
    const struct library_symbol symbols[] = {LIBRARY_SYMBOL(z, no_such_function), {0}};
    struct problem problem;
    assert_int_equal(library_load("libabsent.so.7", "libabsent7", symbols, &problem), -ELIBACC);
    assert_non_null(strstr(problem.text, "cannot load libabsent.so.7: "));
    assert_non_null(strstr(problem.text, "as libabsent7)"));
    assert_int_equal(library_load("libz.so.1", "zlib1g", symbols, &problem), -ELIBACC);
    assert_non_null(strstr(problem.text, "no_such_function"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loaded_function_can_be_called),
        cmocka_unit_test(what_is_missing_is_named_with_its_package),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
