#include "base/buffer.h"

#include <stdarg.h>

void buffer_done(struct buffer *b) {
    free(b->data);
    *b = (struct buffer){0};
}

bool buffer_grow(struct buffer *b, size_t extra) {
    size_t capacity = MAX(b->capacity * 2, b->size + extra + 64);
    char *data = extra < SIZE_MAX / 4 ? realloc(b->data, capacity) : NULL;
    if (!data) {
        b->failed = true;
        return false;
    }
    data[b->size] = '\0';
    b->data = data;
    b->capacity = capacity;
    return true;
}

void buffer_printf(struct buffer *b, const char *format, ...) {
    size_t needed = 0;
    while (buffer_reserve(b, needed)) {
        va_list args;
        va_start(args, format);
        needed = (size_t)vsnprintf(b->data + b->size, b->capacity - b->size, format, args);
        va_end(args);
        if (needed < b->capacity - b->size) {
            b->size += needed;
            return;
        }
        b->data[b->size] = '\0';
    }
}

char *buffer_take(struct buffer *b) {
    char *text = buffer_reserve(b, 0) ? TAKE_PTR(b->data) : NULL;
    buffer_done(b);
    return text;
}
