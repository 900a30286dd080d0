/* ISA-L compresses a scrape several times faster than zlib, and no worse. zlib is everywhere. */
#include "exporters/gzip.h"

#include <errno.h>

enum {
    OUTPUT_STEP = 16 * 1024
};

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>

struct gzip {
    struct buffer *out;
    struct isal_zstream stream;
    uint8_t scratch[ISAL_DEF_LVL1_SMALL];
};

static bool stream_start(struct gzip *gzip) {
    isal_deflate_init(&gzip->stream);
    gzip->stream.gzip_flag = IGZIP_GZIP;
    gzip->stream.level = 1;
    gzip->stream.level_buf = gzip->scratch;
    gzip->stream.level_buf_size = sizeof(gzip->scratch);
    return true;
}

static bool stream_run(struct gzip *gzip, bool is_last) {
    gzip->stream.end_of_stream = is_last;
    return isal_deflate(&gzip->stream) == COMP_OK;
}

static void stream_end(struct gzip *gzip) {
    (void)gzip;
}

#else
#include <zlib.h>

struct gzip {
    struct buffer *out;
    z_stream stream;
};

static bool stream_start(struct gzip *gzip) {
    enum {
        WITH_GZIP_HEADER = 16,
        MEMORY_LEVEL = 8
    };
    gzip->stream = (z_stream){0};
    return deflateInit2(&gzip->stream, Z_BEST_SPEED, Z_DEFLATED, WITH_GZIP_HEADER + MAX_WBITS,
                        MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
}

static bool stream_run(struct gzip *gzip, bool is_last) {
    return deflate(&gzip->stream, is_last ? Z_FINISH : Z_NO_FLUSH) != Z_STREAM_ERROR;
}

static void stream_end(struct gzip *gzip) {
    deflateEnd(&gzip->stream);
}
#endif

int gzip_new(struct buffer *out, struct gzip **ret) {
    _cleanup_free_ struct gzip *gzip = malloc(sizeof(*gzip));
    if (!gzip || !stream_start(gzip))
        return -ENOMEM;
    gzip->out = out;
    *ret = TAKE_PTR(gzip);
    return 0;
}

void gzip_write(struct gzip *gzip, const void *data, size_t size, bool is_last) {
    struct buffer *out = gzip->out;
    gzip->stream.next_in = (void *)data;
    gzip->stream.avail_in = size;
    do {
        if (!buffer_reserve(out, OUTPUT_STEP))
            return;
        gzip->stream.next_out = (unsigned char *)out->data + out->size;
        gzip->stream.avail_out = OUTPUT_STEP;
        out->failed |= !stream_run(gzip, is_last);
        out->size += OUTPUT_STEP - gzip->stream.avail_out;
        out->data[out->size] = '\0';
    } while (gzip->stream.avail_in > 0 || gzip->stream.avail_out == 0);
}

void gzip_free(struct gzip *gzip) {
    if (gzip)
        stream_end(gzip);
    free(gzip);
}
