#include "cmd/top/layout.h"

#include "cmd/top/field.h"

#define STYLE_BOLD "\033[1m"

enum {
    MIN_COLUMN_WIDTH = 6,
    MICROARCH_WIDTH = 12,
    SYMBOL_WIDTH = 2,    /* a trouble's, and a space */
    MIN_TEXT_WIDTH = 12, /* with less, a pod or a neighbour cannot be recognised */
};

static const char *const text_titles[TEXT_COUNT] = {"POD", "NEIGHBOURS"};

const char *layout_style(const struct layout *layout, enum trouble trouble) {
    if (!layout->has_colour)
        return STYLE_BOLD;
    return trouble == TROUBLE_THRASHING ? "\033[1;31m" : "\033[1;35m";
}

static enum trouble shown_trouble(const struct layout *layout, const struct table_row *row) {
    return layout->plain ? TROUBLE_NONE : row->standing.trouble;
}

static int longest_name(const struct table *t, const struct layout *layout) {
    int width = (int)strlen(view_definitions[t->view].title) + !layout->plain; /* for the arrow */
    for (const struct table_row *row = t->rows; row < t->rows + t->n_rows; row++)
        width = MAX(width, field_width(row->name, layout->plain) +
                               (shown_trouble(layout, row) ? SYMBOL_WIDTH : 0));
    return width;
}

/* Returns the text, which `scratch` may hold. */
static const char *text_of(const struct table_row *row, enum text_column column, bool plain,
                           struct buffer *scratch) {
    if (column == TEXT_NEIGHBOURS)
        neighbourhood_put(scratch, row->standing.focus->details.neighbourhood, plain);
    else if (plain)
        buffer_puts(scratch, standing_pod(&row->standing));
    else
        standing_put_pods(scratch, &row->standing);
    return scratch->size ? scratch->data : "-";
}

/* 0 if no row has any. */
static int longest_text(const struct table *t, enum text_column column, bool plain) {
    if (!(column == TEXT_POD ? t->has_pods : t->has_neighbours))
        return 0;
    int width = (int)strlen(text_titles[column]);
    for (const struct table_row *row = t->rows; row < t->rows + t->n_rows; row++) {
        _cleanup_(buffer_done) struct buffer scratch = {0};
        int length = field_width(text_of(row, column, plain, &scratch), plain);
        width = MAX(width, length);
    }
    return width;
}

static void put_microarch(struct buffer *out, const struct table *t, const struct layout *layout,
                          const char *microarch) {
    if (!t->is_hybrid)
        return;
    buffer_puts(out, " ");
    field_put(out, microarch, MAX(MICROARCH_WIDTH, layout->plain * field_width(microarch, true)),
              layout->plain);
}

/* A script's line does not end in spaces. */
static void put_text(struct buffer *out, const struct layout *layout, enum text_column column,
                     const char *text) {
    if (!layout->text_widths[column])
        return;
    bool is_last = column == TEXT_NEIGHBOURS || !layout->text_widths[TEXT_NEIGHBOURS];
    buffer_puts(out, " ");
    int width = layout->plain && is_last ? field_width(text, true) : layout->text_widths[column];
    (column == TEXT_POD ? field_put_end : field_put_cut)(out, text, width, layout->plain);
}

static const char *arrow(bool falling) {
    return falling ? "\u2193" : "\u2191";
}

static void put_title(struct buffer *out, const struct layout *layout, int column,
                      const char *title) {
    bool is_sorted = !layout->plain && column == layout->sort_column;
    buffer_printf(out, "%*s", layout->widths[column] - (int)strlen(title) + !is_sorted, "");
    if (is_sorted)
        buffer_printf(out, STYLE_PLAIN STYLE_BOLD "%s%s" STYLE_PLAIN STYLE_INVERSE,
                      arrow(!layout->reversed), title);
    else
        buffer_puts(out, title);
}

void layout_put_titles(struct buffer *out, const struct table *t, const struct layout *layout) {
    char name[FIELD_NUMBER_SIZE];
    bool by_name = !layout->plain && layout->sort_column == TABLE_BY_NAME;
    snprintf(name, sizeof(name), "%s%s", view_definitions[t->view].title,
             by_name ? arrow(layout->reversed) : "");
    field_put(out, name, layout->name_width, layout->plain);
    put_microarch(out, t, layout, "MICROARCH");
    for (int i = 0; i < (int)t->columns.n; i++)
        if (layout->widths[i])
            put_title(out, layout, i, t->columns.items[i].title);
    for (enum text_column column = 0; column < TEXT_COUNT; column++)
        put_text(out, layout, column, text_titles[column]);
}

static void put_name(struct buffer *out, const struct layout *layout, const struct table_row *row) {
    enum trouble trouble = shown_trouble(layout, row);
    bool has_symbol = trouble && layout->name_width >= SYMBOL_WIDTH;
    if (has_symbol)
        buffer_printf(out, "%s%s ", layout_style(layout, trouble), trouble_symbols[trouble]);
    field_put(out, *row->name ? row->name : "-", layout->name_width - has_symbol * SYMBOL_WIDTH,
              layout->plain);
    buffer_puts(out, has_symbol ? STYLE_PLAIN : "");
}

static void put_number(struct buffer *out, const struct table *t, const struct layout *layout,
                       const struct table_row *row, size_t column) {
    const struct measure *measure = &t->columns.items[column];
    enum trouble trouble = layout->plain ? TROUBLE_NONE : standing_blames(&row->standing, measure);
    char number[FIELD_NUMBER_SIZE];
    field_format_number(measure, row->values[column], !layout->plain, number);
    buffer_printf(out, " %s%*s%s", trouble ? layout_style(layout, trouble) : "",
                  layout->widths[column], number, trouble ? STYLE_PLAIN : "");
}

void layout_put_row(struct buffer *out, const struct table *t, const struct layout *layout,
                    const struct table_row *row) {
    put_name(out, layout, row);
    put_microarch(out, t, layout, row->microarch);
    for (size_t i = 0; i < t->columns.n; i++)
        if (layout->widths[i])
            put_number(out, t, layout, row, i);
    for (enum text_column column = 0; column < TEXT_COUNT; column++) {
        _cleanup_(buffer_done) struct buffer scratch = {0};
        put_text(out, layout, column, text_of(row, column, layout->plain, &scratch));
        out->failed |= scratch.failed;
    }
}

static int title_width(const struct measure *column) {
    return MAX((int)strlen(column->title), MIN_COLUMN_WIDTH);
}

static int plain_width(const struct table *t, size_t column) {
    int width = title_width(&t->columns.items[column]);
    for (const struct table_row *row = t->rows; row < t->rows + t->n_rows; row++) {
        char number[FIELD_NUMBER_SIZE];
        field_format_number(&t->columns.items[column], row->values[column], false, number);
        width = MAX(width, (int)strlen(number));
    }
    return width;
}

void layout_put_plain(const struct table *t, struct buffer *out) {
    struct layout layout = {.plain = true};
    layout.name_width = longest_name(t, &layout);
    for (size_t i = 0; i < t->columns.n; i++)
        layout.widths[i] = plain_width(t, i);
    for (enum text_column column = 0; column < TEXT_COUNT; column++)
        layout.text_widths[column] = longest_text(t, column, true);
    layout_put_titles(out, t, &layout);
    buffer_puts(out, "\n");
    for (const struct table_row *row = t->rows; row < t->rows + t->n_rows; row++) {
        layout_put_row(out, t, &layout, row);
        buffer_puts(out, "\n");
    }
}

/* Gives a column its width out of `room`, unless it does not fit. */
static bool fit_number(struct layout *layout, const struct table *t, int column, int *room) {
    if (column < 0 || layout->widths[column])
        return true;
    int width = title_width(&t->columns.items[column]) + (column == layout->sort_column);
    if (width >= *room)
        return false;
    layout->widths[column] = width;
    *room -= width + 1;
    return true;
}

static bool fit_numbers(struct layout *layout, const struct table *t, int *room) {
    for (int i = 0; i < (int)t->columns.n; i++)
        if (!fit_number(layout, t, i, room))
            return false;
    return true;
}

/* A pod leaves two thirds of the room to the neighbours. */
static void fit_texts(struct layout *layout, const struct table *t, int *room) {
    for (enum text_column column = 0; column < TEXT_COUNT; column++) {
        int most = (column == TEXT_POD && t->has_neighbours ? *room / 3 : *room) - 1;
        int longest = longest_text(t, column, false);
        if (longest > 0 && most >= MIN(longest, MIN_TEXT_WIDTH)) {
            layout->text_widths[column] = MIN(longest, most);
            *room -= layout->text_widths[column] + 1;
        }
    }
}

static size_t count_left_out(const struct layout *layout, const struct table *t) {
    size_t n = (size_t)(t->has_pods && !layout->text_widths[TEXT_POD]) +
               (size_t)(t->has_neighbours && !layout->text_widths[TEXT_NEIGHBOURS]);
    for (size_t i = 0; i < t->columns.n; i++)
        n += !layout->widths[i];
    return n;
}

size_t layout_fit(struct layout *layout, const struct table *t, int width) {
    int longest = longest_name(t, layout);
    layout->name_width = MIN(longest, width / 4);
    int room = width - layout->name_width - (t->is_hybrid ? MICROARCH_WIDTH + 1 : 0);
    bool has_room = fit_number(layout, t, layout->sort_column, &room);
    if (has_room && layout->prefers_text)
        fit_texts(layout, t, &room);
    if (has_room && fit_numbers(layout, t, &room) && !layout->prefers_text)
        fit_texts(layout, t, &room);
    layout->name_width = MIN(longest, layout->name_width + MAX(room, 0));
    return count_left_out(layout, t);
}
