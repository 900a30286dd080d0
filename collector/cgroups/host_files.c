#include "collector/cgroups/host_files.h"

#include <stdarg.h>

#define MAX_FILE_BYTES (4U << 20)
/* Jansson takes up to 300 bytes for a value, and itself refuses nesting deeper than 2,048. */
#define MAX_JSON_VALUES 100000
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._~-"

void host_files_done(struct host_files *files) {
    free(TAKE_PTR(files->last_text));
    json_decref(TAKE_PTR(files->last_json));
}

static void note_result(struct host_files *files, const char *path, ssize_t result) {
    if ((result == -EACCES || result == -EPERM) && !*files->denied)
        snprintf(files->denied, sizeof(files->denied), "%s", path);
    if (result == -ENOMEM)
        files->error = -ENOMEM;
}

static bool host_path(const struct host_files *files, const char *path, char ret[PATH_MAX]) {
    const char *root = strcmp(files->host_root, "/") == 0 ? "" : files->host_root;
    return snprintf(ret, PATH_MAX, "%s%s", root, path) < PATH_MAX;
}

char *host_read(struct host_files *files, const char *format, ...) {
    char on_host[PATH_MAX], path[PATH_MAX], *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vsnprintf(on_host, sizeof(on_host), format, args);
    va_end(args);
    if (length >= PATH_MAX || !host_path(files, on_host, path))
        return NULL;
    ssize_t size = files->ops->read_file(files->kernel, path, MAX_FILE_BYTES, &text);
    note_result(files, path, size);
    files->bytes_read += size == -EFBIG ? MAX_FILE_BYTES : (size_t)MAX(size, 0);
    return text;
}

/* Each value but the outermost follows one of these characters, so their number is a bound. */
static bool has_too_many_values(const char *text) {
    size_t n = 0;
    for (; *text && n <= MAX_JSON_VALUES; text++)
        n += *text == ',' || *text == '[' || *text == '{';
    return n > MAX_JSON_VALUES;
}

json_t *host_parse_json(struct host_files *files, char *text) {
    if (!text)
        return NULL;
    if (files->last_text && strcmp(text, files->last_text) == 0) {
        free(text);
        return files->last_json ?: json_null();
    }
    host_files_done(files);
    files->last_text = text;
    /* An OCI configuration may have 2^64 - 1 for "unlimited", which is no integer to Jansson. */
    size_t flags = JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK;
    if (!has_too_many_values(text))
        files->last_json = json_loads(starts_with(text, BYTE_ORDER_MARK) ?: text, flags, NULL);
    return files->last_json ?: json_null();
}

static int on_entry(void *context, const struct kernel_dirent *entry) {
    struct buffer *listing = context;
    buffer_printf(listing, "%s/", entry->name);
    return listing->size > MAX_FILE_BYTES ? -EFBIG : 0;
}

void list_entries(struct host_files *files, const char *directory, struct buffer *listing) {
    buffer_puts(listing, "/");
    int r = files->ops->list_directory(files->kernel, directory, on_entry, listing);
    note_result(files, directory, listing->failed ? -ENOMEM : r);
}

void host_list(struct host_files *files, const char *directory, struct buffer *listing) {
    char path[PATH_MAX];
    if (host_path(files, directory, path))
        list_entries(files, path, listing);
}

const char *next_entry(char **rest) {
    return *rest ? strtok_r(*rest, "/", rest) : NULL;
}

bool copy_name(const char *text, char ret[NAME_MAX + 1]) {
    if (!consists_of(text, NAME_CHARACTERS) || strlen(text) > NAME_MAX)
        return false;
    snprintf(ret, NAME_MAX + 1, "%s", text);
    return true;
}
