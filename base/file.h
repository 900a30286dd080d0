/* Reading a whole file within a limit, and making one in memory. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

/* Reads `fd` to its end into NUL-terminated memory, and returns the size. -EFBIG past `limit`. */
ssize_t file_read_fd(int fd, size_t limit, char **ret);

/* The same for a path; -EINVAL unless it is a regular file. A FIFO or a device never blocks it. */
ssize_t file_read_regular(const char *path, size_t limit, char **ret);

/* A memfd of `size` zeros that can be sealed, or a negative errno. */
int file_create_in_memory(size_t size);
