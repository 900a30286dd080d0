#include "base/text.h"

#include <ctype.h>
#include <locale.h>
#include <wchar.h>

char *text_trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

bool text_is_among(const char *word, const char *words) {
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == strlen(word) && strncmp(words, word, length) == 0)
            return true;
    }
    return false;
}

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

#define LONGEST_WORD 128

static int folded(char c) {
    return c == '-' ? '_' : tolower((unsigned char)c);
}

/* The insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, const char *b) {
    size_t rows[3][LONGEST_WORD + 1] = {0}, n = strnlen(a, LONGEST_WORD), j = 0;
    for (size_t i = 0; i <= n; i++)
        rows[0][i] = i;
    for (; b[j]; j++) {
        size_t *row = rows[(j + 1) % 3];
        const size_t *last = rows[j % 3], *before_last = rows[(j + 2) % 3];
        row[0] = j + 1;
        for (size_t i = 0; i < n; i++) {
            row[i + 1] =
                MIN(last[i] + (folded(a[i]) != folded(b[j])), MIN(last[i + 1], row[i]) + 1);
            if (i && j && folded(a[i]) == folded(b[j - 1]) && folded(a[i - 1]) == folded(b[j]))
                row[i + 1] = MIN(row[i + 1], before_last[i - 1] + 1);
        }
    }
    return rows[j % 3][n];
}

/* Another number makes another thing, not a slip: amdzen7 is not amdzen5, nor l4_misses l3_misses.
 */
static bool has_other_digits(const char *word, const char *candidate) {
    if (!strpbrk(candidate, DIGITS))
        return false;
    for (; (word = strpbrk(word, DIGITS)); word++, candidate++)
        if (!(candidate = strpbrk(candidate, DIGITS)) || *candidate != *word)
            return true;
    return false;
}

const char *text_nearest(const char *word, const char *const *candidates, size_t n) {
    const char *best = NULL;
    size_t length = strlen(word);
    size_t too_far = length < 3 ? 1 : length < 7 ? 2 : length < 12 ? 3 : 4;
    for (size_t i = 0; i < n; i++) {
        size_t distance = edit_distance(word, candidates[i]);
        if (distance < too_far && !has_other_digits(word, candidates[i])) {
            too_far = distance;
            best = candidates[i];
        }
    }
    return best;
}

struct guess text_guess(const char *word, const char *const *candidates, size_t n) {
    struct guess guess = {""};
    const char *nearest = text_nearest(word, candidates, n);
    if (nearest)
        snprintf(guess.text, sizeof(guess.text), "did you mean %s? ", nearest);
    return guess;
}
