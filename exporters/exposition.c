#include "exporters/exposition.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#include "base/text.h"

enum {
    PIECE_SIZE = 64 * 1024,
    MAX_NUMBER = 32, /* bytes that put_number() may write */
};

static const struct {
    const char *suffix;
    const char *name[FORMAT_COUNT];
} types[] = {
    [METRIC_GAUGE] = {"", {"gauge", "gauge"}},
    [METRIC_COUNTER] = {"_total", {"counter", "counter"}},
    [METRIC_INFO] = {"_info", {[FORMAT_TEXT] = "gauge", [FORMAT_OPENMETRICS] = "info"}},
};

static bool is_plain(char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

static void append_escaped(struct buffer *b, const char *text, bool escape_quotes) {
    for (;;) {
        size_t length = 0;
        while (is_plain(text[length]))
            length++;
        buffer_append(b, text, length);
        text += length;
        if (!*text)
            return;

        length = text_printable_length(text);
        if (*text == '\\' || (*text == '"' && escape_quotes))
            buffer_puts(b, *text == '"' ? "\\\"" : "\\\\");
        else if (*text == '\n')
            buffer_puts(b, "\\n");
        else if (length)
            buffer_append(b, text, length);
        else
            buffer_printf(b, "\\\\x%02x", (unsigned char)*text);
        text += MAX(length, 1);
    }
}

void label_add(struct buffer *labels, const char *name, const char *value) {
    buffer_puts(labels, name);
    buffer_puts(labels, "=\"");
    append_escaped(labels, value, true);
    buffer_puts(labels, "\",");
}

void label_add_int(struct buffer *labels, const char *name, int value) {
    buffer_printf(labels, "%s=\"%d\",", name, value);
}

/* Writes at least `width` digits, and may overwrite up to 20 bytes. */
static char *put_digits(char *to, uint64_t n, int width) {
    enum {
        MOST = 20
    };
    char digits[2 * MOST] = {0};
    char *end = digits + MOST, *first = end;
    for (; n || end - first < width; n /= 10)
        *--first = (char)('0' + n % 10);
    memcpy(to, first, MOST);
    return to + (end - first);
}

/* Whole numbers exactly and fractions to nine places, at a tenth of printf's cost. */
static char *put_number(char *to, double value) {
    if (value >= 0x1p63)
        return to + snprintf(to, MAX_NUMBER, "%.17g", value);
    int64_t whole = (int64_t)value;
    int64_t billionths = (int64_t)((value - (double)whole) * 1e9 + 0.5);
    if (billionths == 0 || billionths == NS_PER_S)
        return put_digits(to, whole + (billionths != 0), 1);
    char *point = put_digits(to, whole, 1); /* under 2^53, so 16 digits at most */
    char fraction[MAX_NUMBER];
    char *end = put_digits(fraction, billionths, 9);
    while (end[-1] == '0')
        end--;
    *point = '.';
    return mempcpy(point + 1, fraction, end - fraction);
}

void exposition_family(struct exposition *e, const char *prefix, const char *name,
                       enum metric_type type, const char *help) {
    e->name.size = 0;
    buffer_printf(&e->name, "%s%s%s", prefix, name, types[type].suffix);
    e->text.failed |= e->name.failed;
    e->type = type;
    e->help = help;
}

static void write_metadata(struct exposition *e) {
    bool openmetrics = e->format == FORMAT_OPENMETRICS;
    int length = (int)(e->name.size - (openmetrics ? strlen(types[e->type].suffix) : 0));
    buffer_printf(&e->text, "# HELP %.*s ", length, e->name.data);
    append_escaped(&e->text, TAKE_PTR(e->help), openmetrics);
    buffer_printf(&e->text, "\n# TYPE %.*s %s\n", length, e->name.data,
                  types[e->type].name[e->format]);
}

void exposition_series(struct exposition *e, const char *labels, size_t labels_size, double value) {
    struct buffer *text = &e->text;
    if (!(value >= 0 && value <= DBL_MAX) || text->failed)
        return;
    if (e->help)
        write_metadata(e);
    if (!buffer_reserve(text, e->name.size + labels_size + MAX_NUMBER + sizeof("{ \n")))
        return;

    char *end = mempcpy(text->data + text->size, e->name.data, e->name.size);
    if (labels_size) {
        *end++ = '{';
        end = mempcpy(end, labels, labels_size);
        end[-1] = '}'; /* in place of the last comma */
    }
    *end++ = ' ';
    end = put_number(end, value);
    *end++ = '\n';
    *end = '\0';
    text->size = (size_t)(end - text->data);

    if (e->gzip && text->size >= PIECE_SIZE)
        gzip_write(e->gzip, text->data, TAKE(text->size, 0), false);
}

int exposition_finish(struct exposition *e) {
    if (e->format == FORMAT_OPENMETRICS)
        buffer_puts(&e->text, "# EOF\n");
    if (e->text.failed)
        return -ENOMEM;
    if (e->gzip)
        gzip_write(e->gzip, e->text.data, TAKE(e->text.size, 0), true);
    return 0;
}

void exposition_done(struct exposition *e) {
    buffer_done(&e->text);
    buffer_done(&e->name);
}
