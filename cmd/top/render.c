#include "cmd/top/render.h"

#include "cmd/top/field.h"

#define PLAIN "\033[m"
#define BOLD "\033[1m"
#define INVERSE "\033[7m"

enum {
    OTHER_LINES = 5, /* two above the table, its titles, and two below */
    MIN_COLUMN_WIDTH = 6,
    MICROARCH_WIDTH = 12,
};

static int name_width(const struct table *t, bool escape_spaces) {
    int width = (int)strlen(view_definitions[t->view].title);
    for (size_t i = 0; i < t->n_rows; i++)
        width = MAX(width, field_width(t->rows[i].name, escape_spaces));
    return width;
}

/* Which columns to show, and how. */
struct layout {
    bool plain;
    int name_width;
    int widths[TABLE_MAX_COLUMNS]; /* 0 for one that is left out */
    int sort_column;
    bool reversed;
};

static void put_names(struct buffer *out, const struct table *t, const struct layout *layout,
                      const char *name, const char *microarch) {
    field_put(out, *name ? name : "-", layout->name_width, layout->plain);
    if (!t->is_hybrid)
        return;
    buffer_puts(out, " ");
    field_put(out, microarch, MAX(MICROARCH_WIDTH, layout->plain * field_width(microarch, true)),
              layout->plain);
}

static const char *arrow(bool falling) {
    return falling ? "\u2193" : "\u2191";
}

static void put_titles(struct buffer *out, const struct table *t, const struct layout *layout) {
    char name[FIELD_NUMBER_SIZE];
    bool by_name = !layout->plain && layout->sort_column == TABLE_BY_NAME;
    snprintf(name, sizeof(name), "%s%s", view_definitions[t->view].title,
             by_name ? arrow(layout->reversed) : "");
    put_names(out, t, layout, name, "MICROARCH");
    for (int i = 0; i < (int)t->n_columns; i++) {
        if (!layout->widths[i])
            continue;
        const char *title = t->columns[i].title;
        bool marked = !layout->plain && i == layout->sort_column;
        buffer_printf(out, "%*s", layout->widths[i] - (int)strlen(title) + !marked, "");
        if (marked)
            buffer_printf(out, PLAIN BOLD "%s%s" PLAIN INVERSE, arrow(!layout->reversed), title);
        else
            buffer_puts(out, title);
    }
}

static void put_row(struct buffer *out, const struct table *t, const struct layout *layout,
                    const struct table_row *row) {
    put_names(out, t, layout, row->name, row->microarch);
    for (size_t i = 0; i < t->n_columns; i++) {
        char number[FIELD_NUMBER_SIZE];
        field_format_number(&t->columns[i], row->values[i], !layout->plain, number);
        if (layout->widths[i])
            buffer_printf(out, " %*s", layout->widths[i], number);
    }
}

static int title_width(const struct measure *column) {
    return MAX((int)strlen(column->title), MIN_COLUMN_WIDTH);
}

void render_plain(const struct table *t, struct buffer *out) {
    struct layout layout = {.plain = true, .name_width = name_width(t, true)};
    for (size_t i = 0; i < t->n_columns; i++) {
        layout.widths[i] = title_width(&t->columns[i]);
        for (size_t r = 0; r < t->n_rows; r++) {
            char number[FIELD_NUMBER_SIZE];
            field_format_number(&t->columns[i], t->rows[r].values[i], false, number);
            layout.widths[i] = MAX(layout.widths[i], (int)strlen(number));
        }
    }
    put_titles(out, t, &layout);
    buffer_puts(out, "\n");
    for (size_t r = 0; r < t->n_rows; r++) {
        put_row(out, t, &layout, &t->rows[r]);
        buffer_puts(out, "\n");
    }
}

/* Takes columns from the left while they fit, after the one that is sorted by.
 * Returns how many it left out. */
static size_t fit_columns(const struct screen *s, struct layout *layout) {
    const struct table *t = s->table;
    int longest = MAX(name_width(t, false), (int)strlen(view_definitions[t->view].title) + 1);
    layout->name_width = MIN(longest, s->width * 3 / 10);
    int room = s->width - layout->name_width - (t->is_hybrid ? MICROARCH_WIDTH + 1 : 0);
    size_t left_out = t->n_columns;
    for (int step = -1; step < (int)t->n_columns; step++) {
        int i = step < 0 ? s->sort_column : step;
        if (i < 0 || layout->widths[i])
            continue;
        int width = title_width(&t->columns[i]) + (i == s->sort_column);
        if (width >= room)
            break;
        layout->widths[i] = width;
        room -= width + 1;
        left_out--;
    }
    layout->name_width = MIN(longest, layout->name_width + MAX(room, 0));
    return left_out;
}

static bool have_same_label(const struct metric_block *block, size_t a, size_t b,
                            const char *name) {
    return strcmp(block_label(block, a, name), block_label(block, b, name)) == 0;
}

static bool have_same_status(const struct metric_block *block, size_t a, size_t b) {
    return have_same_label(block, a, b, "status") && have_same_label(block, a, b, "microarch");
}

/* It reads the labels as text, since a newer daemon may have a status that this one lacks. */
void render_absent(const struct metrics *scrape, struct buffer *out) {
    struct metric_block block = metrics_find_block(scrape, "memstall_signal_status");
    for (size_t row = 0; row < block.n_rows; row++) {
        const char *status = block_label(&block, row, "status");
        size_t other = 0;
        while (!have_same_status(&block, other, row))
            other++;
        if (other < row || strcmp(status, "counting") == 0)
            continue;
        buffer_printf(out, "%s%s", out->size ? "; " : "Not counted, as ", status);
        if (!have_same_label(&block, 0, block.n_rows - 1, "microarch"))
            buffer_printf(out, " on %s", block_label(&block, row, "microarch"));
        for (; other < block.n_rows; other++)
            if (have_same_status(&block, other, row))
                buffer_printf(out, "%s %s", other == row ? ":" : ",",
                              block_label(&block, other, "signal"));
    }
}

void render_hidden(const struct metrics *scrape, enum view view, struct buffer *out) {
    double hidden = metrics_value(scrape, "memstall_cgroups_hidden");
    if (view_definitions[view].level != LEVEL_CGROUP || !(hidden >= 1))
        return;
    buffer_printf(
        out, "%.0f cgroup%s hidden (%.1f CPU seconds so far); see cgroups.%s", hidden,
        hidden > 1 ? "s" : "", metrics_value(scrape, "memstall_cgroups_hidden_cpu_seconds_total"),
        scrape_has_cgroup_mode(scrape, "perf") ? "max_descriptors and max_count" : "max_count");
}

const char *render_why_empty(const struct metrics *scrape, enum view view) {
    if (view_definitions[view].level == LEVEL_CGROUP && scrape_has_cgroup_mode(scrape, "off"))
        return "The daemon does not count for each cgroup: its cgroup mode is off.";
    return "The daemon counts nothing for this view; `memstall doctor` on its host says why.";
}

size_t render_page_size(int height) {
    return (size_t)MAX(height - OTHER_LINES, 1);
}

/* Lines past the last one of the screen are never begun, so the frame cannot scroll. */
static bool begin_line(struct buffer *out, const struct screen *s, int line) {
    if (line < 1 || line > s->height)
        return false;
    buffer_printf(out, PLAIN "\033[%d;1H\033[K", line);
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
            buffer_printf(out, "%s %c %s " PLAIN " ", view == (int)s->view ? INVERSE : "", d->key,
                          d->name);
    }
}

static void put_notice(struct buffer *out, const struct screen *s, const char *text) {
    put_line(out, s, 3, "");
    for (int line = 4; line < s->height; line++)
        text = put_line(out, s, line, text);
}

/* Adds to `summary` what is out of sight. */
static void put_table(struct buffer *out, const struct screen *s, struct buffer *summary) {
    const struct table *t = s->table;
    struct layout layout = {.sort_column = s->sort_column, .reversed = s->reversed};
    size_t left_out = fit_columns(s, &layout), page = render_page_size(s->height);
    if (begin_line(out, s, 3)) {
        buffer_puts(out, INVERSE);
        put_titles(out, t, &layout);
    }
    for (size_t i = 0; i < page; i++)
        if (begin_line(out, s, 4 + (int)i) && s->first_row + i < t->n_rows)
            put_row(out, t, &layout, &t->rows[s->first_row + i]);
    if (t->n_rows > page)
        buffer_printf(summary, "  rows %zu-%zu of %zu", s->first_row + 1, s->first_row + page,
                      t->n_rows);
    if (left_out)
        buffer_printf(summary, "  +%zu column%s", left_out, left_out > 1 ? "s" : "");
}

/* What the table lacks. Hidden cgroups come first, as the list of signals may fill the line. */
static void put_omissions(struct buffer *out, const struct screen *s) {
    _cleanup_(buffer_done) struct buffer line = {0};
    _cleanup_(buffer_done) struct buffer absent = {0};
    render_hidden(s->scrape, s->view, &line);
    render_absent(s->scrape, &absent);
    if (absent.size)
        buffer_printf(&line, "%s%s", line.size ? ". " : "", absent.data);
    if (*put_line(out, s, s->height - 1, line.size ? line.data : ""))
        buffer_printf(out, "\033[%dG...", MAX(s->width - 2, 1));
}

void render_screen(const struct screen *s, struct buffer *out) {
    _cleanup_(buffer_done) struct buffer summary = {0};
    buffer_printf(&summary, "memstall top  %s", s->source);
    if (!s->notice && s->table->rates->seconds > 0)
        buffer_printf(&summary, "  last %.1f s", s->table->rates->seconds);
    if (s->notice || s->table->n_rows == 0)
        put_notice(out, s, s->notice ? s->notice : render_why_empty(s->scrape, s->view));
    else
        put_table(out, s, &summary);
    put_line(out, s, 1, summary.size ? summary.data : "");
    put_tabs(out, s);
    if (s->height <= OTHER_LINES)
        return;
    if (!s->notice)
        put_omissions(out, s);
    put_line(out, s, s->height, "q quit   < > sort   r reverse   up/down scroll   - not measured");
}
