/* The sizes of the parts of a name, and tests on them. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define HEX DIGITS "abcdef"
#define UUID_LENGTH 36
#define CONTAINER_ID_LENGTH 64
#define WORKLOAD_SIZE (2 * NAME_MAX + 2) /* two names and a slash */

/* What follows `prefix`; NULL if the text starts otherwise. */
static inline const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static inline bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    return length > strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

static inline bool consists_of(const char *text, const char *alphabet) {
    return text && *text && !text[strspn(text, alphabet)];
}

static inline bool starts_with_uuid(const char *text) {
    return strspn(text, HEX "-") >= UUID_LENGTH && text[8] == '-' && text[23] == '-';
}

/* Undoes systemd's \xNN, within `length` bytes. */
static inline void unescape_unit(const char *text, size_t length, char *ret) {
    for (const char *end = text + length; text < end;) {
        bool escaped = end - text >= 4 && after(text, "\\x") && strspn(text + 2, HEX) >= 2;
        *ret++ = escaped ? (char)strtoul((char[]){text[2], text[3], '\0'}, NULL, 16) : *text;
        text += escaped ? 4 : 1;
    }
    *ret = '\0';
}
