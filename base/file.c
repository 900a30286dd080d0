#include "base/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/buffer.h"

#ifndef MFD_NOEXEC_SEAL
#define MFD_NOEXEC_SEAL 8U
#endif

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

ssize_t file_read_regular(const char *path, size_t limit, char **ret) {
    _cleanup_close_ int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat st;
    if (fd < 0 || fstat(fd, &st) < 0)
        return -errno;
    return S_ISREG(st.st_mode) ? file_read_fd(fd, limit, ret) : -EINVAL;
}

int file_create_in_memory(size_t size) {
    unsigned flags = MFD_CLOEXEC | MFD_ALLOW_SEALING;
    _cleanup_close_ int fd = memfd_create("memstall", flags | MFD_NOEXEC_SEAL);
    if (fd < 0 && errno == EINVAL) /* before Linux 6.3 */
        fd = memfd_create("memstall", flags);
    if (fd < 0 || ftruncate(fd, (off_t)size) < 0)
        return -errno;
    return TAKE_FD(fd);
}
