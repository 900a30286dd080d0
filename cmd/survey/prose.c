#include "cmd/survey/prose.h"

#include "base/text.h"

#define LINE_COLUMNS 100

/* The first line continues from `at`, and the others start at `indent`. */
static void wrap(struct buffer *b, int at, int indent, const char *text) {
    _cleanup_(buffer_done) struct buffer clean = {0};
    text_append_printable(&clean, text);
    b->failed |= clean.failed;
    const char *gap = "";
    for (const char *word = clean.data ?: ""; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (*gap && at + 1 + length > LINE_COLUMNS) {
            buffer_printf(b, "\n%*s", indent, "");
            at = indent;
            gap = "";
        }
        at += (int)strlen(gap) + length;
        buffer_printf(b, "%s%.*s", gap, length, word);
        gap = " ";
        word += length;
    }
    buffer_puts(b, "\n");
}

void prose_wrap(struct buffer *b, int column, const char *text) {
    wrap(b, column, column, text);
}

bool prose_take_alike(struct remark *remarks, size_t n, struct buffer *line) {
    const char *text = NULL;
    line->size = 0;
    for (struct remark *r = remarks; r < remarks + n; r++) {
        if (!r->text || !r->text[0] || (text && strcmp(r->text, text) != 0))
            continue;
        buffer_printf(line, "%s%s", text ? ", " : "", r->name);
        text = TAKE_PTR(r->text);
    }
    if (text)
        buffer_printf(line, ": %s", text);
    return text && !line->failed;
}

void prose_list(struct buffer *b, const char *heading, struct remark *remarks, size_t n) {
    _cleanup_(buffer_done) struct buffer line = {0};
    while (prose_take_alike(remarks, n, &line)) {
        buffer_printf(b, "%s  ", heading);
        heading = "";
        wrap(b, 2, 6, line.data);
    }
    b->failed |= line.failed;
}
