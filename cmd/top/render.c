#include "cmd/top/render.h"

#include "cmd/top/field.h"
#include "cmd/top/omissions.h"
#include "cmd/top/remarks.h"

enum {
    FIRST_ROW_LINE = 4,
    OTHER_LINES = 5, /* two above the table, its titles, and two below */
};

/* Remarks stand below the rows, wherever those are scrolled to. They may take the lines that the
 * rows leave, or else a third. Returns how many rows fit. */
static size_t share_lines(const struct screen *s, struct remarks *remarks) {
    int room = s->height - OTHER_LINES;
    if (!s->notice)
        remarks_fill(remarks, s->table,
                     &(struct remarks_frame){
                         s->width, MAX(room / 3, room - (int)s->table->n_rows), &s->layout,
                         metrics_value(s->scrape, "memstall_last_sample_timestamp_seconds")});
    return (size_t)MAX(room - remarks->n, 1);
}

size_t render_page_size(const struct screen *s) {
    _cleanup_(remarks_done) struct remarks remarks = {0};
    return share_lines(s, &remarks);
}

/* Lines past the last one of the screen are never begun, so the frame cannot scroll. */
static bool begin_line(struct buffer *out, const struct screen *s, int line) {
    if (line < 1 || line > s->height)
        return false;
    buffer_printf(out, STYLE_PLAIN "\033[%d;1H\033[K", line);
    return true;
}

/* Returns the rest of `text`, which did not fit. */
static const char *put_line(struct buffer *out, const struct screen *s, int line,
                            const char *text) {
    if (begin_line(out, s, line))
        field_put_start(out, &text, s->width, false);
    return text;
}

static void put_tabs(struct buffer *out, const struct screen *s) {
    int room = begin_line(out, s, 2) ? s->width : 0;
    for (int view = 0; view < VIEW_COUNT; view++) {
        const struct view_definition *d = &view_definitions[view];
        room -= (int)strlen(d->name) + 5;
        if (room >= 0)
            buffer_printf(out, "%s %c %s " STYLE_PLAIN " ",
                          view == (int)s->view ? STYLE_INVERSE : "", d->key, d->name);
    }
}

static void put_notice(struct buffer *out, const struct screen *s, const char *text) {
    put_line(out, s, 3, "");
    for (int line = FIRST_ROW_LINE; line < s->height; line++)
        text = put_line(out, s, line, text);
}

static void put_rows(struct buffer *out, const struct screen *s, const struct layout *layout,
                     size_t page, const struct remarks *remarks) {
    const struct table *t = s->table;
    int line = FIRST_ROW_LINE;
    if (begin_line(out, s, line - 1)) {
        buffer_puts(out, STYLE_INVERSE);
        layout_put_titles(out, t, layout);
    }
    for (size_t row = s->first_row; row < s->first_row + page; row++)
        if (begin_line(out, s, line++) && row < t->n_rows)
            layout_put_row(out, t, layout, &t->rows[row]);
    for (int i = 0; i < remarks->n; i++)
        if (begin_line(out, s, line++) && !remarks->lines[i].failed)
            buffer_puts(out, remarks->lines[i].data);
}

/* Adds to `summary` what may be out of sight. */
static void put_table(struct buffer *out, const struct screen *s, struct buffer *summary) {
    const struct table *t = s->table;
    _cleanup_(remarks_done) struct remarks remarks = {0};
    struct layout layout = s->layout;
    size_t left_out = layout_fit(&layout, t, s->width), page = share_lines(s, &remarks);
    put_rows(out, s, &layout, page, &remarks);
    if (t->n_troubled[TROUBLE_THRASHING])
        buffer_printf(summary, "  %zu thrashing", t->n_troubled[TROUBLE_THRASHING]);
    if (t->n_troubled[TROUBLE_RISEN])
        buffer_printf(summary, "  %zu risen", t->n_troubled[TROUBLE_RISEN]);
    if (t->n_rows > page)
        buffer_printf(summary, "  rows %zu-%zu of %zu", s->first_row + 1, s->first_row + page,
                      t->n_rows);
    if (left_out)
        buffer_printf(summary, "  +%zu column%s", left_out, left_out > 1 ? "s" : "");
}

static void add_sentence(struct buffer *line, const char *text) {
    if (text && *text)
        buffer_printf(line, "%s%s", line->size ? ". " : "", text);
}

/* The list of signals comes last, as it may fill the line. */
static void put_omissions(struct buffer *out, const struct screen *s) {
    _cleanup_(buffer_done) struct buffer line = {0};
    _cleanup_(buffer_done) struct buffer absent = {0};
    omissions_put_cgroups(s->scrape, s->view, &line);
    omissions_put_signals(s->scrape, &absent);
    add_sentence(&line, omissions_awaited(s->scrape, s->table));
    add_sentence(&line, absent.data);
    if (*put_line(out, s, s->height - 1, line.size ? line.data : ""))
        buffer_printf(out, "\033[%dG...", MAX(s->width - 2, 1));
}

static void put_keys(struct buffer *out, const struct screen *s) {
    _cleanup_(buffer_done) struct buffer line = {0};
    bool has_texts = !s->notice && (s->table->has_pods || s->table->has_neighbours);
    buffer_printf(&line, "q quit   < > sort   r reverse   %sup/down scroll   - not measured",
                  has_texts ? "n neighbours   " : "");
    put_line(out, s, s->height, line.size ? line.data : "");
}

void render_screen(const struct screen *s, struct buffer *out) {
    _cleanup_(buffer_done) struct buffer summary = {0};
    buffer_printf(&summary, "memstall top  %s", s->source);
    if (!s->notice && s->table->rates->seconds > 0)
        buffer_printf(&summary, "  last %.1f s", s->table->rates->seconds);
    if (s->notice || s->table->n_rows == 0)
        put_notice(out, s, s->notice ? s->notice : omissions_why_empty(s->scrape, s->view));
    else
        put_table(out, s, &summary);
    put_line(out, s, 1, summary.size ? summary.data : "");
    put_tabs(out, s);
    if (s->height <= OTHER_LINES)
        return;
    if (!s->notice)
        put_omissions(out, s);
    put_keys(out, s);
}
