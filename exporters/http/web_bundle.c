/* A bundle is the configuration's path, then the files that it names in the order of enum pem_kind,
 * each with a NUL at its end, and last its text. A file that it does not name is empty. */
#include "exporters/http/web_bundle.h"

#include "base/file.h"
#include "exporters/http/tls.h"

static ssize_t read_file(const char *path, char **ret, struct problem *problem) {
    /* The sampler must not hang on a pipe, which could not be read twice in any case. */
    ssize_t size = file_read_regular(path, WEB_MAX_FILE_SIZE, ret);
    if (size == -EINVAL)
        return problem_set(problem, size, "cannot read %s: it is not a regular file", path);
    if (size < 0)
        return problem_set(problem, size, "cannot read %s: %s", path,
                           size == -EFBIG ? "it is larger than 1 MiB" : strerror(-size));
    return size;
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
    _cleanup_free_ char *text = NULL;
    ssize_t r = read_file(path.data, &text, &cause);
    if (r < 0)
        return problem_set(problem, r, "%s: %s", config_path, cause.text);
    buffer_puts(out, text);
    return 0;
}

int web_bundle_read(const char *path, struct buffer *out, struct problem *problem) {
    _cleanup_free_ char *text = NULL;
    _cleanup_(web_config_freep) struct web_config *config = NULL;
    ssize_t size = read_file(path, &text, problem);
    int r = size < 0 ? size : web_config_parse(path, text, size, &config, problem);
    buffer_append(out, path, strlen(path) + 1);
    for (int kind = 0; r >= 0 && kind < PEM_COUNT; kind++) {
        if (config->tls.file[kind])
            r = append_named_file(out, path, config->tls.file[kind], problem);
        buffer_append(out, "", 1);
    }
    if (r < 0)
        return r;
    buffer_append(out, text, size);
    return out->failed ? problem_set(problem, -ENOMEM, "%s: out of memory", path) : 0;
}

int web_bundle_open(const void *data, size_t size, struct web_config **ret,
                    struct problem *problem) {
    const char *strings[1 + PEM_COUNT], *at = data, *end = at + size;
    for (size_t i = 0; i < ARRAY_SIZE(strings); i++) {
        const char *nul = memchr(at, '\0', end - at);
        if (!nul)
            return problem_set(problem, -EBADMSG, "the web configuration arrived incomplete");
        strings[i] = at;
        at = nul + 1;
    }
    _cleanup_(web_config_freep) struct web_config *config = NULL;
    int r = web_config_parse(strings[0], at, end - at, &config, problem);
    if (r < 0)
        return r;
    for (int kind = 0; kind < PEM_COUNT; kind++)
        if (config->tls.file[kind] && !(config->tls.pem[kind] = strdup(strings[1 + kind])))
            return problem_set(problem, -ENOMEM, "%s: out of memory", config->path);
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
