#include "collector/kernel/kernel.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>

#include "base/cpuset.h"

#define MAX_TEXT_BYTES (16U << 20)

void kernel_free(struct kernel *k) {
    if (k)
        k->ops->free(k);
}

__attribute__((format(printf, 3, 0))) static int read_text(struct kernel *k, char **ret,
                                                           const char *format, va_list args) {
    char path[PATH_MAX];
    if (vsnprintf(path, sizeof(path), format, args) >= (int)sizeof(path))
        return -ENAMETOOLONG;
    ssize_t size = k->ops->read_file(k, path, MAX_TEXT_BYTES, ret);
    if (size < 0)
        return (int)size;
    while (size > 0 && isspace((unsigned char)(*ret)[size - 1]))
        (*ret)[--size] = '\0';
    return 0;
}

#define READ_TEXT(k, ret, format)                                                                  \
    ({                                                                                             \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        int result = read_text(k, ret, format, args);                                              \
        va_end(args);                                                                              \
        result;                                                                                    \
    })

int kernel_read_text(struct kernel *k, char **ret, const char *format, ...) {
    return READ_TEXT(k, ret, format);
}

int kernel_read_number(struct kernel *k, long long *ret, const char *format, ...) {
    _cleanup_free_ char *text = NULL;
    int r = READ_TEXT(k, &text, format);
    if (r < 0)
        return r;
    char *end;
    long long number = strtoll(text, &end, 0);
    if (end == text || *end)
        return -EINVAL;
    *ret = number;
    return 0;
}

int kernel_read_cpus(struct kernel *k, struct cpuset *ret, const char *format, ...) {
    _cleanup_free_ char *text = NULL;
    int r = READ_TEXT(k, &text, format);
    return r < 0 ? r : cpuset_parse(text, ret);
}
