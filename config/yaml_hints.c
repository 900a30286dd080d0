#include "config/yaml_hints.h"

#include <stdbool.h>
#include <string.h>

#include "base/macros.h"

#define CURLY_QUOTES "typographic (smart) quotes are not quotes in YAML; use ' or \""
#define ODD_SPACE "there is a no-break or invisible space here; retype it as a plain space"

static const char *const curly_quotes[] = {"\u2018", "\u2019", "\u201c", "\u201d", "\u201e"};
static const char *const odd_spaces[] = {"\u00a0", "\u202f", "\u200b", "\u3000"};

static bool contains(const char *text, size_t size, const char *part) {
    return memmem(text, size, part, strlen(part));
}

static bool contains_any(const char *text, size_t size, const char *const *parts, size_t n) {
    for (size_t i = 0; i < n; i++)
        if (contains(text, size, parts[i]))
            return true;
    return false;
}

static bool has_curly_quote(const char *text, size_t size) {
    return contains_any(text, size, curly_quotes, ARRAY_SIZE(curly_quotes));
}

static bool has_odd_space(const char *text, size_t size) {
    return contains_any(text, size, odd_spaces, ARRAY_SIZE(odd_spaces));
}

const char *yml_hint_for_line(const char *text, size_t size, size_t line) {
    const char *end = text + size, *newline;
    for (; (newline = memchr(text, '\n', end - text)) && line > 1; line--)
        text = newline + 1;
    size = (newline ? newline : end) - text;

    for (size_t i = 0; i < size && strchr(" -\t", text[i]); i++)
        if (text[i] == '\t')
            return "this line is indented with a tab; YAML takes only spaces";
    if (has_curly_quote(text, size))
        return CURLY_QUOTES;
    if (has_odd_space(text, size))
        return ODD_SPACE;
    if (contains(text, size, "```"))
        return "this is a Markdown fence, which came along with the example; delete the line";
    if (contains(text, size, "]:"))
        return "put an IPv6 address in quotes, as in '[::1]:10064'";
    if (contains(text, size, " *") || contains(text, size, "[*"))
        return "put a value that starts with * in quotes";
    if (contains(text, size, "\"") && contains(text, size, "\\"))
        return "put a value with backslashes in single quotes";
    return NULL;
}

const char *yml_hint_for_plain(const char *scalar) {
    const size_t quote = strlen(curly_quotes[0]), size = strlen(scalar);
    if (size >= 2 * quote && has_curly_quote(scalar, quote) &&
        has_curly_quote(scalar + size - quote, quote))
        return CURLY_QUOTES;
    return has_odd_space(scalar, size) ? ODD_SPACE : NULL;
}
