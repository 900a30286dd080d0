/* Reading a whole file, within a limit. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* Reads `fd` to its end into NUL-terminated memory, and returns the size. -EFBIG past `limit`. */
ssize_t file_read_fd(int fd, size_t limit, char **ret);
