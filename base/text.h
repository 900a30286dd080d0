/* Tests on strings, keeping other people's text harmless, and suggesting the name that they meant.
 */
#pragma once

#include "base/buffer.h"

#define DIGITS "0123456789"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

/* A part of a string, which need not end in a NUL. */
struct span {
    const char *data;
    size_t size;
};

/* What follows `prefix`; NULL if the text starts otherwise. */
static inline const char *starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static inline bool ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    return length > strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

static inline bool consists_of(const char *text, const char *alphabet) {
    return text && *text && !text[strspn(text, alphabet)];
}

/* Cuts the white space off the end, and returns what follows that at the start. */
char *text_trim(char *text);

/* Whether `word` is one of `words`, which have a space between them. */
bool text_is_among(const char *word, const char *words);

/* Bytes in the printable UTF-8 character at `text`; 0 for a control or a malformed one. */
size_t text_printable_length(const char *text);

/* Appends `text` with each byte that is not printable UTF-8 written as \xNN. */
void text_append_printable(struct buffer *b, const char *text);

/* The candidate that `word` is most likely a misspelling of; NULL unless one is close, which is
 * within one to three slips, by the word's length. Case, and - for _, are no slips. */
const char *text_nearest(const char *word, const char *const *candidates, size_t n);

/* The same for a message: "did you mean X? ", or nothing. */
struct guess {
    char text[96];
};
struct guess text_guess(const char *word, const char *const *candidates, size_t n);
