#include "base/text.h"

#include <ctype.h>
#include <locale.h>
#include <wchar.h>

/* Controls, line separators and the overrides that reorder text on a screen. */
static bool is_control(wchar_t c) {
    return c < 0xa0 || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

size_t text_printable_length(const char *text) {
    static locale_t utf8;
    unsigned char first = (unsigned char)*text;
    if (first < 0x80)
        return first >= 0x20 && first != 0x7f;
    if (!utf8 && !(utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)))
        return 0;

    wchar_t c = 0;
    locale_t previous = uselocale(utf8);
    size_t length = mbrtowc(&c, text, strnlen(text, 4), &(mbstate_t){0});
    uselocale(previous);
    return length <= 4 && c <= 0x10ffff && !is_control(c) ? length : 0;
}

void text_append_printable(struct buffer *b, const char *text) {
    while (*text) {
        size_t length = text_printable_length(text);
        if (length)
            buffer_append(b, text, length);
        else
            buffer_printf(b, "\\x%02x", (unsigned char)*text);
        text += MAX(length, 1);
    }
}

static size_t edit_distance(const char *a, const char *b) {
    size_t row[129];
    size_t n = strnlen(a, ARRAY_SIZE(row) - 1);
    for (size_t i = 0; i <= n; i++)
        row[i] = i;
    for (; *b; b++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= n; i++) {
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)*b);
            size_t cost = MIN(diagonal + differ, MIN(row[i], row[i - 1]) + 1);
            diagonal = row[i];
            row[i] = cost;
        }
    }
    return row[n];
}

const char *text_nearest(const char *word, const char *const *candidates, size_t n) {
    const char *best = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < n; i++) {
        size_t distance = edit_distance(word, candidates[i]);
        if (distance < least) {
            least = distance;
            best = candidates[i];
        }
    }
    return best;
}
