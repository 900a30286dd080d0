/* Tests on the parts of a name. */
#pragma once

#include <stdbool.h>
#include <string.h>

#define DIGITS "0123456789"
#define HEX DIGITS "abcdef"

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
