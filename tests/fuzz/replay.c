/* Stands in for libFuzzer: gives each file named on the command line to the target, once. */
#include <fcntl.h>

#include "base/file.h"
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        _cleanup_free_ char *data = NULL;
        _cleanup_close_ int fd = open(argv[i], O_RDONLY | O_CLOEXEC);
        ssize_t size = file_read_fd(fd, 1 << 20, &data);
        REQUIRE(size >= 0);
        LLVMFuzzerTestOneInput((const uint8_t *)data, (size_t)size);
        puts(argv[i]);
    }
    return EXIT_SUCCESS;
}
