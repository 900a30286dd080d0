#include "cmd/top/remarks.h"

#include "cmd/top/field.h"

#define INDENT 2 /* a trouble's symbol, and a space */

struct remark_writer {
    struct remarks *remarks;
    const struct remarks_frame *frame;
    struct buffer *line; /* NULL once there is no room for another */
    int column;
};

void remarks_done(struct remarks *remarks) {
    while (remarks->n > 0)
        buffer_done(&remarks->lines[--remarks->n]);
}

static bool begin_line(struct remark_writer *w) {
    bool has_room = w->remarks->n < MIN(w->frame->max_lines, REMARKS_MAX_LINES);
    w->line = has_room ? &w->remarks->lines[w->remarks->n++] : NULL;
    w->column = 0;
    return has_room;
}

/* Puts a space before it, or else starts a line. What is longer than a line is cut. */
static void put_clause(struct remark_writer *w, const char *clause) {
    int width = field_width(clause, false);
    if (w->column + 1 + width > w->frame->width && w->column > INDENT)
        begin_line(w);
    if (!w->line)
        return;
    int gap = w->column ? 1 : INDENT;
    buffer_printf(w->line, "%*s", gap, "");
    width = MIN(width, w->frame->width - w->column - gap);
    field_put_cut(w->line, clause, width, false);
    w->column += gap + width;
}

/* Lines break only after a comma, a semicolon or a colon. Cuts `text` up. */
static void put_wrapped(struct remark_writer *w, struct buffer *text) {
    char *clause = text->data;
    for (size_t i = 1; i < text->size; i++)
        if (text->data[i] == ' ' && strchr(",;:", text->data[i - 1] ?: ' ')) {
            text->data[i] = '\0';
            put_clause(w, TAKE(clause, &text->data[i + 1]));
        }
    if (text->size)
        put_clause(w, clause);
}

static void put_trouble(struct remark_writer *w, const struct table_row *row) {
    _cleanup_(buffer_done) struct buffer text = {0};
    enum trouble trouble = row->standing.trouble;
    int name_width = MIN(field_width(row->name, false), w->frame->width / 2);
    buffer_printf(w->line, "%s%s ", layout_style(w->frame->layout, trouble),
                  trouble_symbols[trouble]);
    field_put(w->line, row->name, name_width, false);
    buffer_puts(w->line, STYLE_PLAIN);
    w->column = INDENT + name_width;
    standing_put_trouble(&text, &row->standing, w->frame->now, true);
    put_wrapped(w, &text);
}

/* Neighbours share a CPU's cache, which has no part in thrashing. */
static void put_whereabouts(struct remark_writer *w, const struct standing *standing) {
    _cleanup_(buffer_done) struct buffer text = {0};
    if (*standing_pod(standing))
        buffer_printf(&text, "pod %s", standing_pod(standing));
    if (standing->trouble == TROUBLE_RISEN && standing_has_neighbours(standing)) {
        buffer_puts(&text, text.size ? "; neighbours " : "neighbours ");
        neighbourhood_put(&text, standing->focus->details.neighbourhood, false);
    }
    if (text.size && begin_line(w))
        put_wrapped(w, &text);
}

void remarks_fill(struct remarks *remarks, const struct table *t,
                  const struct remarks_frame *frame) {
    struct remark_writer w = {remarks, frame};
    for (enum trouble trouble = TROUBLE_COUNT - 1; trouble > TROUBLE_NONE; trouble--)
        for (const struct table_row *row = t->rows; row < t->rows + t->n_rows; row++)
            if (row->standing.trouble == trouble && frame->width > 2 * INDENT && begin_line(&w)) {
                put_trouble(&w, row);
                put_whereabouts(&w, &row->standing);
            }
}
