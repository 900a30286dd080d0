/* The compressor of a build without ISA-L, whichever this build uses. */
#undef HAVE_ISAL
#include "exporters/gzip.c" /* NOLINT(bugprone-suspicious-include) */

#include "tests/support/gunzip.h"

UNIT_TEST(zlib_takes_data_that_does_not_compress) {
    assert_gzip_takes_noise();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zlib_takes_data_that_does_not_compress),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
