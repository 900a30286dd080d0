/* A bundle is a series of parts, each its size and then its bytes: the configuration's path, its
 * text, and each file that it names in the order of enum pem_kind. */
#include "exporters/http/web_bundle.h"

#include <errno.h>
#include <stdint.h>

#include "base/file.h"
#include "exporters/http/tls.h"

struct part {
    const char *data;
    uint64_t size;
};

static void append_part(struct buffer *out, const char *data, uint64_t size) {
    buffer_append(out, &size, sizeof(size));
    buffer_append(out, data, size);
}

/* Cuts the next part off the front of `rest`. */
static bool take_part(struct part *rest, struct part *ret) {
    uint64_t size;
    if (rest->size < sizeof(size))
        return false;
    memcpy(&size, rest->data, sizeof(size));
    if (size > rest->size - sizeof(size))
        return false;
    *ret = (struct part){rest->data + sizeof(size), size};
    *rest = (struct part){ret->data + size, rest->size - sizeof(size) - size};
    return true;
}

static ssize_t append_file(struct buffer *out, const char *path, struct problem *problem) {
    /* The sampler must not hang on a pipe, which could not be read twice in any case. */
    _cleanup_free_ char *text = NULL;
    ssize_t size = file_read_regular(path, WEB_MAX_FILE_SIZE, &text);
    if (size == -EINVAL)
        return problem_set(problem, size, "cannot read %s: it is not a regular file", path);
    if (size < 0)
        return problem_set(problem, size, "cannot read %s: %s", path,
                           size == -EFBIG ? "it is larger than 1 MiB" : strerror(-size));
    append_part(out, text, size);
    return out->failed ? problem_set(problem, -ENOMEM, "%s: out of memory", path) : size;
}

static int append_named_file(struct buffer *out, const char *config_path, const char *name,
                             struct problem *problem) {
    const char *slash = strrchr(config_path, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - config_path) : 0;
    _cleanup_(buffer_done) struct buffer path = {0};
    buffer_printf(&path, "%.*s%s", folder_length, config_path, name);
    if (path.failed)
        return problem_set(problem, -ENOMEM, "%s: out of memory", config_path);
    struct problem cause;
    ssize_t r = append_file(out, path.data, &cause);
    return r < 0 ? problem_set(problem, r, "%s: %s", config_path, cause.text) : 0;
}

int web_bundle_read(const char *path, struct buffer *out, struct problem *problem) {
    append_part(out, path, strlen(path));
    ssize_t size = append_file(out, path, problem);
    if (size < 0)
        return size;
    _cleanup_(web_config_freep) struct web_config *config = NULL;
    int r = web_config_parse(path, out->data + out->size - size, size, &config, problem);
    for (int kind = 0; r >= 0 && kind < PEM_COUNT; kind++)
        if (config->tls.file[kind])
            r = append_named_file(out, path, config->tls.file[kind], problem);
    return r;
}

int web_bundle_open(const void *data, size_t size, struct web_config **ret,
                    struct problem *problem) {
    static const char malformed[] = "the web configuration arrived incomplete";
    struct part rest = {data, size}, name, text, file;
    if (!take_part(&rest, &name) || !take_part(&rest, &text))
        return problem_set(problem, -EBADMSG, malformed);
    char path[PATH_MAX];
    size_t length = MIN(name.size, sizeof(path) - 1);
    memcpy(path, name.data, length);
    path[length] = '\0';

    _cleanup_(web_config_freep) struct web_config *config = NULL;
    int r = web_config_parse(path, text.data, text.size, &config, problem);
    if (r < 0)
        return r;
    for (int kind = 0; kind < PEM_COUNT; kind++) {
        if (!config->tls.file[kind])
            continue;
        if (!take_part(&rest, &file))
            return problem_set(problem, -EBADMSG, malformed);
        if (!(config->tls.pem[kind] = strndup(file.data, file.size)))
            return problem_set(problem, -ENOMEM, "%s: out of memory", path);
    }
    *ret = TAKE_PTR(config);
    return 0;
}

int web_bundle_check(const char *path, struct problem *problem) {
    _cleanup_(buffer_done) struct buffer bundle = {0};
    _cleanup_(web_config_freep) struct web_config *config = NULL;
    _cleanup_(tls_unrefp) struct tls *tls = NULL;
    int r = web_bundle_read(path, &bundle, problem);
    if (r >= 0)
        r = web_bundle_open(bundle.data, bundle.size, &config, problem);
    return r < 0 ? r : tls_new(config, &tls, problem);
}
