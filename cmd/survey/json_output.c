#include "cmd/survey/json_output.h"

#include <math.h>

#include "base/text.h"

json_t *json_output_text(const char *text) {
    if (!text)
        return json_null();
    _cleanup_(buffer_done) struct buffer utf8 = {0};
    while (*text) {
        unsigned char byte = (unsigned char)*text;
        size_t length = byte < 0x80 ? 1 : text_printable_length(text);
        if (length)
            buffer_append(&utf8, text, length);
        else
            buffer_printf(&utf8, "%c%c", 0xc0 | byte >> 6, 0x80 | (byte & 0x3f));
        text += MAX(length, 1);
    }
    return utf8.failed ? NULL : json_string(utf8.data ?: "");
}

json_t *json_output_number(double value) {
    if (!isfinite(value))
        return json_null();
    bool is_whole = value == trunc(value) && fabs(value) < 0x1p63;
    return is_whole ? json_integer((json_int_t)value) : json_real(value);
}

json_t *json_output_push(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

void json_output_append(struct buffer *b, json_t *document, unsigned digits) {
    size_t flags = JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(digits);
    _cleanup_free_ char *text = json_dumps(document, flags);
    json_decref(document);
    if (text)
        buffer_printf(b, "%s\n", text);
    else
        b->failed = true;
}
