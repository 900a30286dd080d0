/* Compares text with a file. Run from the repository's root; UPDATE_GOLDEN=1 rewrites the file. */
#pragma once

#include <fcntl.h>

#include "base/file.h"
#include "tests/support/unit.h"

static inline void assert_matches_golden(const char *text, const char *path) {
    bool update = getenv("UPDATE_GOLDEN");
    _cleanup_close_ int fd = open(path, update ? O_RDWR | O_CREAT | O_TRUNC : O_RDONLY, 0644);
    assert_non_null(text);
    if (update && text)
        assert_int_equal(pwrite(fd, text, strlen(text), 0), strlen(text));
    _cleanup_free_ char *expected = NULL;
    assert_true(file_read_fd(fd, 1 << 20, &expected) > 0);
    assert_string_equal(text, expected);
}
