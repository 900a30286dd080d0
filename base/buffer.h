/* Growable text. A failed allocation sticks, so callers append freely and check once. */
#pragma once

#include "base/macros.h"

/* Zero is a valid empty buffer. Once allocated, `data` is always NUL-terminated. */
struct buffer {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
};

void buffer_done(struct buffer *b);
bool buffer_grow(struct buffer *b, size_t extra);
void buffer_printf(struct buffer *b, const char *format, ...) PRINTF_LIKE(2);

/* Hands the text to the caller and empties the buffer. NULL if an allocation failed. */
char *buffer_take(struct buffer *b);

/* Makes room for `extra` more bytes and a NUL. */
static inline bool buffer_reserve(struct buffer *b, size_t extra) {
    return !b->failed && ((b->data && extra < b->capacity - b->size) || buffer_grow(b, extra));
}

static inline void buffer_append(struct buffer *b, const void *data, size_t size) {
    if (!buffer_reserve(b, size))
        return;
    memcpy(b->data + b->size, data, size);
    b->size += size;
    b->data[b->size] = '\0';
}

static inline void buffer_puts(struct buffer *b, const char *text) {
    buffer_append(b, text, strlen(text));
}

/* For a buffer of records: appends one of zeros, and returns it. Without memory it returns NULL,
 * and that failure does not stick. */
static inline void *buffer_add_zeros(struct buffer *b, size_t size) {
    if (!buffer_reserve(b, size)) {
        b->failed = false;
        return NULL;
    }
    b->size += size;
    return memset(b->data + b->size - size, 0, size + 1);
}
