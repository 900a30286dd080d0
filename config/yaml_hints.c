#include "config/yaml_hints.h"

#include "base/macros.h"

#define CURLY_QUOTES "typographic (smart) quotes are not quotes in YAML; use ' or \""
#define ODD_SPACE "there is a no-break or invisible space here; retype it as a plain space"

static const char *const curly_quotes[] = {"\u2018", "\u2019", "\u201c", "\u201d", "\u201e", NULL};
static const char *const odd_spaces[] = {"\u00a0", "\u202f", "\u200b", "\u3000", NULL};

static bool contains(const char *text, size_t size, const char *part) {
    return memmem(text, size, part, strlen(part));
}

static bool contains_any(const char *text, size_t size, const char *const *parts) {
    while (*parts && !contains(text, size, *parts))
        parts++;
    return *parts;
}

const char *yml_hint_for_line(const char *text, size_t size, size_t line) {
    const char *end = text + size, *newline;
    for (; (newline = memchr(text, '\n', end - text)) && line > 1; line--)
        text = newline + 1;
    size = (newline ? newline : end) - text;

    for (size_t i = 0; i < size && strchr(" -\t", text[i]); i++)
        if (text[i] == '\t')
            return "this line is indented with a tab; YAML takes only spaces";
    if (contains_any(text, size, curly_quotes))
        return CURLY_QUOTES;
    if (contains_any(text, size, odd_spaces))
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
    if (size >= 2 * quote && contains_any(scalar, quote, curly_quotes) &&
        contains_any(scalar + size - quote, quote, curly_quotes))
        return CURLY_QUOTES;
    return contains_any(scalar, size, odd_spaces) ? ODD_SPACE : NULL;
}
