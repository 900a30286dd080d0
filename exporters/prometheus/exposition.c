#include "exporters/prometheus/exposition.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

#include "base/text.h"

enum {
    PIECE_SIZE = 60 * 1024, /* with its last line, within the 64 KiB that zlib holds */
    MAX_NUMBER = 32,        /* bytes that put_number() may write */
};

static const struct {
    const char *suffix;
    const char *name[FORMAT_COUNT];
} types[] = {
    [METRIC_GAUGE] = {"", {"gauge", "gauge"}},
    [METRIC_COUNTER] = {"_total", {"counter", "counter"}},
    [METRIC_INFO] = {"_info", {[FORMAT_TEXT] = "gauge", [FORMAT_OPENMETRICS] = "info"}},
};

/* Bytes at the start of `text` that need no escape and no closer look. */
static size_t plain_length(const char *text) {
    static const bool plain[256] = {
        [' ' ... '!'] = true, ['#' ... '['] = true, [']' ... '~'] = true};
    size_t length = 0;
    while (plain[(unsigned char)text[length]])
        length++;
    return length;
}

static void append_escaped(struct buffer *b, const char *text, bool escape_quotes) {
    for (;;) {
        size_t length = plain_length(text);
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

/* Writes the last `width` digits of `n`, two at a time. */
static char *put_digits(char *to, uint64_t n, int width) {
    static const char pairs[] =
        "0001020304050607080910111213141516171819202122232425262728293031323334"
        "3536373839404142434445464748495051525354555657585960616263646566676869"
        "707172737475767778798081828384858687888990919293949596979899";
    char *digit = to + width;
    for (; digit - to >= 2; n /= 100)
        memcpy(digit -= 2, pairs + n % 100 * 2, 2);
    if (digit > to)
        *to = (char)('0' + n);
    return to + width;
}

static char *put_whole(char *to, uint64_t n) {
    int width = 1;
    for (uint64_t power = 10; n >= power; power *= 10)
        width++;
    return put_digits(to, n, width);
}

/* Whole numbers exactly and fractions to nine places, at a fraction of printf's cost. */
static char *put_number(char *to, double value) {
    if (value >= 0x1p63)
        return to + snprintf(to, MAX_NUMBER, "%.17g", value);
    int64_t whole = (int64_t)value;
    int64_t billionths = (int64_t)((value - (double)whole) * 2e9 + 1) / 2;
    if (billionths == 0 || billionths == NS_PER_S)
        return put_whole(to, whole + (billionths != 0));
    to = put_whole(to, whole);
    *to++ = '.';
    to = put_digits(to, billionths, 9);
    while (to[-1] == '0')
        to--;
    return to;
}

void exposition_family(struct exposition *e, const struct metric_family *family) {
    e->family = *family;
    e->name_size = strlen(family->name);
    e->has_metadata = false;
}

/* OpenMetrics names a family without the suffix of its series. */
static void write_metadata(struct exposition *e) {
    const struct metric_family *family = &e->family;
    bool openmetrics = e->format == FORMAT_OPENMETRICS;
    size_t suffix = openmetrics ? strlen(types[family->type].suffix) : 0;
    int length = (int)(e->name_size > suffix ? e->name_size - suffix : e->name_size);
    buffer_printf(e->text, "# HELP %.*s ", length, family->name);
    append_escaped(e->text, family->help, openmetrics);
    buffer_printf(e->text, "\n# TYPE %.*s %s\n", length, family->name,
                  types[family->type].name[e->format]);
    e->has_metadata = true;
}

void exposition_series(struct exposition *e, struct label_text row, struct label_text column,
                       double value) {
    size_t labels_size = row.size + column.size;
    struct buffer *text = e->text;
    if (!(value >= 0 && value <= DBL_MAX) || text->failed)
        return;
    if (!e->has_metadata)
        write_metadata(e);
    if (!buffer_reserve(text, e->name_size + labels_size + MAX_NUMBER + sizeof("{ \n")))
        return;

    char *end = mempcpy(text->data + text->size, e->family.name, e->name_size);
    if (labels_size) {
        *end++ = '{';
        end = mempcpy(end, row.data, row.size);
        if (column.size)
            end = mempcpy(end, column.data, column.size);
        end[-1] = '}'; /* in place of the last comma */
    }
    *end++ = ' ';
    end = put_number(end, value);
    *end++ = '\n';
    *end = '\0';
    text->size = (size_t)(end - text->data);

    if (e->gzip && text->size >= PIECE_SIZE) {
        gzip_write(e->gzip, text->data, text->size, false);
        text->size = 0;
    }
}

int exposition_finish(struct exposition *e) {
    if (e->format == FORMAT_OPENMETRICS)
        buffer_puts(e->text, "# EOF\n");
    if (e->text->failed)
        return -ENOMEM;
    if (e->gzip)
        gzip_write(e->gzip, e->text->data, e->text->size, true);
    return 0;
}
