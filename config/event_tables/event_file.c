#include "config/event_tables/event_file.h"

#include <ctype.h>
#include <limits.h>

#include "config/event_tables/table_files.h"

#define ARCHITECTURE_LEVELS 3 /* from arm64/arm/neoverse-n1 up to arm64 */

static const char *const architecture_files[] = {"common-and-microarch.json", "recommended.json",
                                                 "armv8-common-and-microarch.json",
                                                 "armv8-recommended.json"};

/* At least the number of values: each but the first follows one of these characters. */
static size_t count_values(const char *text) {
    size_t n = 1;
    for (; *text; text++)
        n += *text == ',' || *text == '[' || *text == '{';
    return n;
}

/* What a download that went wrong, or an editor, leaves in place of JSON. */
static const char *find_cause(const char *text) {
    if (text[strspn(text, " \t\r\n")] == '<')
        return "this is a web page; download the raw file";
    if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff"))
        return "this is UTF-16; save it as UTF-8";
    return text[0] ? NULL : "the file is empty, or not text";
}

int event_file_parse(const char *path, const char *text, size_t size, json_t **ret,
                     struct problem *problem) {
    const char *start = starts_with(text, BYTE_ORDER_MARK) ?: text;
    if (count_values(start) > TABLES_MAX_JSON_VALUES)
        return problem_set(problem, -EFBIG, "%s: more than %d JSON values", path,
                           TABLES_MAX_JSON_VALUES);
    json_error_t error;
    json_auto_t *root = json_loadb(start, size - (size_t)(start - text), 0, &error);
    if (!root)
        return problem_set(problem, -EINVAL, "%s:%d: %s", path, MAX(error.line, 1),
                           find_cause(start) ?: error.text);
    json_t *events = json_object_get(root, "Events") ?: root;
    *ret = json_is_array(events) ? json_incref(events) : NULL;
    return 0;
}

int event_file_read(const char *path, size_t *bytes_read, json_t **ret, struct problem *problem) {
    _cleanup_free_ char *text = NULL;
    ssize_t size = table_file_read_text(path, TABLES_MAX_FILE_MIB << 20, &text, problem);
    if (size < 0)
        return (int)size;
    *bytes_read += (size_t)size;
    if (*bytes_read > TABLES_MAX_TOTAL_MIB << 20)
        return problem_set(problem, -EFBIG, "%s: more than %d MiB of files with this one", path,
                           TABLES_MAX_TOTAL_MIB);
    return event_file_parse(path, text, (size_t)size, ret, problem);
}

bool event_file_is_architectures(const char *name) {
    for (size_t i = 0; i < ARRAY_SIZE(architecture_files); i++)
        if (strcmp(name, architecture_files[i]) == 0)
            return true;
    return false;
}

struct event_key {
    char text[128];
};

static struct event_key key_of(const json_t *fields, const char *field) {
    struct event_key key = {""};
    const char *name = json_string_value(json_object_get(fields, field)) ?: "";
    for (size_t i = 0; name[i] && i < sizeof(key.text) - 1; i++)
        key.text[i] = (char)tolower((unsigned char)name[i]);
    return key;
}

static int add_definitions(const char *path, json_t *architecture, size_t *bytes_read,
                           struct problem *problem) {
    json_auto_t *events = NULL;
    int r = access(path, F_OK) == 0 ? event_file_read(path, bytes_read, &events, problem) : 0;
    for (size_t i = 0; r >= 0 && i < json_array_size(events); i++) {
        json_t *event = json_array_get(events, i);
        if (json_object_set_nocheck(architecture, key_of(event, "EventName").text, event) < 0)
            r = -ENOMEM;
    }
    return r;
}

/* Only the nearest folder that has any is read. */
static int read_architecture(const char *file, json_t *architecture, size_t *bytes_read,
                             struct problem *problem) {
    char folder[PATH_MAX], path[PATH_MAX], *slash;
    snprintf(folder, sizeof(folder), "%s", file);
    int r = 0;
    for (int level = 0; level < ARCHITECTURE_LEVELS && json_object_size(architecture) == 0 &&
                        (slash = strrchr(folder, '/'));
         level++) {
        *slash = '\0';
        for (size_t i = 0; r >= 0 && i < ARRAY_SIZE(architecture_files); i++) {
            snprintf(path, sizeof(path), "%s/%s", folder, architecture_files[i]);
            r = add_definitions(path, architecture, bytes_read, problem);
        }
    }
    return r;
}

int event_file_add_architecture(const char *path, json_t *fields, json_t **architecture,
                                size_t *bytes_read, struct problem *problem) {
    if (!*architecture) {
        *architecture = json_object();
        int r =
            *architecture ? read_architecture(path, *architecture, bytes_read, problem) : -ENOMEM;
        if (r < 0)
            return r;
    }
    json_t *definition = json_object_get(*architecture, key_of(fields, "ArchStdEvent").text);
    return json_is_object(definition) && json_object_update_missing(fields, definition) < 0
               ? -ENOMEM
               : 0;
}
