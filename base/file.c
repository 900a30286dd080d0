#include "base/file.h"

#include <errno.h>

#include "base/buffer.h"

ssize_t file_read_fd(int fd, size_t limit, char **ret) {
    _cleanup_(buffer_done) struct buffer b = {0};
    while (b.size <= limit) {
        if (!buffer_reserve(&b, 2048))
            return -ENOMEM;
        ssize_t n = read(fd, b.data + b.size, b.capacity - b.size - 1);
        if (n < 0 && errno != EINTR)
            return -errno;
        if (n == 0) {
            b.data[b.size] = '\0';
            *ret = TAKE_PTR(b.data);
            return (ssize_t)b.size;
        }
        b.size += (size_t)MAX(n, 0);
    }
    return -EFBIG;
}
