#include "cmd/top/field.h"

#include <math.h>
#include <wchar.h>

#include "base/text.h"

int field_put_start(struct buffer *out, const char **text, int columns, bool escape_spaces) {
    int used = 0;
    while (**text) {
        wchar_t c = 0;
        size_t length = escape_spaces && **text == ' ' ? 0 : text_printable_length(*text);
        int width =
            length && mbrtowc(&c, *text, length, &(mbstate_t){0}) == length ? wcwidth(c) : -1;
        if (used + (width < 0 ? 4 : width) > columns)
            break;
        if (out && width < 0)
            buffer_printf(out, "\\x%02x", (unsigned char)**text);
        else if (out)
            buffer_append(out, *text, length);
        used += width < 0 ? 4 : width;
        *text += width < 0 ? 1 : length;
    }
    return used;
}

int field_width(const char *text, bool escape_spaces) {
    return field_put_start(NULL, &text, 1 << 20, escape_spaces);
}

/* A path that is too long loses its start, since paths differ most in their last part. If that is
 * too long alone, it loses its end, since people know a container by the start of its ID. */
void field_put(struct buffer *out, const char *text, int width, bool escape_spaces) {
    const char *last_part = strrchr(text, '/') ?: text;
    if (field_width(text, escape_spaces) > width && text < last_part && width > 0) {
        buffer_puts(out, "~");
        width--;
        const char *whole = text, *slash;
        text = last_part;
        while ((slash = memrchr(whole, '/', (size_t)(text - whole))) &&
               field_width(slash, escape_spaces) <= width)
            text = slash;
    }
    field_put_cut(out, text, width, escape_spaces);
}

void field_put_cut(struct buffer *out, const char *text, int width, bool escape_spaces) {
    bool is_cut = field_width(text, escape_spaces) > width && width > 0;
    int used = field_put_start(out, &text, width - is_cut, escape_spaces);
    buffer_printf(out, "%-*s", width - used, is_cut ? "~" : "");
}

void field_put_end(struct buffer *out, const char *text, int width, bool escape_spaces) {
    int excess = field_width(text, escape_spaces) - width;
    if (excess > 0 && width > 0) {
        buffer_puts(out, "~");
        width--;
        field_put_start(NULL, &text, excess + 1, escape_spaces);
    }
    field_put_cut(out, text, width, escape_spaces);
}

static int usual_decimals(const struct measure *column) {
    if (column->kind == MEASURE_COVERAGE)
        return 0;
    return column->is_percentage || measure_is_rate(column) ? 1 : 2;
}

void field_format_number(const struct measure *column, double value, bool brief, char *text) {
    /* A thin coverage must not be rounded to none. */
    int decimals = MAX(usual_decimals(column), value > 0 && value < 1);
    if (isnan(value))
        snprintf(text, FIELD_NUMBER_SIZE, "-");
    else if (brief && value >= (measure_is_rate(column) ? 999.95 : 9999.5))
        quantity_format(text, value, "");
    else
        snprintf(text, FIELD_NUMBER_SIZE, "%.*f", brief && value >= 999.95 ? 0 : decimals, value);
}
