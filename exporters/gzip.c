#include "exporters/gzip.h"

#include <errno.h>
#include <zlib.h>

struct gzip {
    z_stream stream;
    struct buffer *out;
};

int gzip_new(struct buffer *out, struct gzip **ret) {
    _cleanup_free_ struct gzip *gzip = calloc(1, sizeof(*gzip));
    if (!gzip || deflateInit2(&gzip->stream, 1, Z_DEFLATED, 16 + 15, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        return -ENOMEM;
    gzip->out = out;
    *ret = TAKE_PTR(gzip);
    return 0;
}

void gzip_write(struct gzip *gzip, const void *data, size_t size, bool is_last) {
    enum {
        STEP = 16 * 1024
    };
    z_stream *z = &gzip->stream;
    z->next_in = (void *)data;
    z->avail_in = size;
    do {
        if (!buffer_reserve(gzip->out, STEP))
            return;
        z->next_out = (unsigned char *)gzip->out->data + gzip->out->size;
        z->avail_out = STEP;
        deflate(z, is_last ? Z_FINISH : Z_NO_FLUSH);
        gzip->out->size += STEP - z->avail_out;
    } while (z->avail_out == 0);
}

void gzip_free(struct gzip *gzip) {
    if (gzip)
        deflateEnd(&gzip->stream);
    free(gzip);
}
