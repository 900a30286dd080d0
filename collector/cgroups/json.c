#include "collector/cgroups/json.h"

#include <string.h>

static const char *skip_space(const char *at) {
    return at ? at + strspn(at, " \t\r\n") : NULL;
}

/* What follows the punctuation `c`, if that comes next. */
static const char *skip(const char *at, char c) {
    at = skip_space(at);
    return at && *at == c ? skip_space(at + 1) : NULL;
}

static const char *skip_string(const char *at) {
    if (!at || *at != '"')
        return NULL;
    for (at++; *at && *at != '"'; at++)
        at += at[0] == '\\' && at[1];
    return *at ? at + 1 : NULL;
}

/* Goes to the comma or bracket that ends a value. */
static const char *skip_value(const char *at) {
    size_t depth = 0;
    while (at && *at) {
        if (depth == 0 && strchr(",]}", *at))
            return at;
        depth += *at == '[' || *at == '{';
        depth -= *at == ']' || *at == '}';
        at = *at == '"' ? skip_string(at) : at + 1;
    }
    return NULL;
}

const char *json_first(const char *array) {
    const char *first = skip(array, '[');
    return skip(first, ']') ? NULL : first;
}

const char *json_next(const char *element) {
    return skip(skip_value(element), ',');
}

const char *json_member(const char *object, const char *key) {
    for (const char *name = skip(object, '{'); name;) {
        const char *end = skip_string(name), *value = skip(end, ':');
        if (value && (size_t)(end - name) == strlen(key) + 2 &&
            memcmp(name + 1, key, strlen(key)) == 0)
            return value;
        name = json_next(value);
    }
    return NULL;
}

bool json_plain_string(const char *value, char *ret, size_t size) {
    if (!value || *value != '"')
        return false;
    size_t length = strcspn(++value, "\"\\");
    if (value[length] != '"' || length >= size)
        return false;
    *(char *)mempcpy(ret, value, length) = '\0';
    return true;
}
