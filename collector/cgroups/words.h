/* The sizes of the parts of a name, and tests on them. */
#pragma once

#include <limits.h>

#include "base/text.h"

#define HEX DIGITS "abcdef"
#define UUID_LENGTH 36
#define CONTAINER_ID_LENGTH 64
#define WORKLOAD_SIZE (2 * NAME_MAX + 2) /* two names and a slash */

static inline bool starts_with_uuid(const char *text) {
    return strspn(text, HEX "-") >= UUID_LENGTH && text[8] == '-' && text[23] == '-';
}

/* Undoes systemd's \xNN, within `length` bytes. */
static inline void unescape_unit(const char *text, size_t length, char *ret) {
    for (const char *end = text + length; text < end;) {
        bool escaped = end - text >= 4 && starts_with(text, "\\x") && strspn(text + 2, HEX) >= 2;
        *ret++ = escaped ? (char)strtoul((char[]){text[2], text[3], '\0'}, NULL, 16) : *text;
        text += escaped ? 4 : 1;
    }
    *ret = '\0';
}
