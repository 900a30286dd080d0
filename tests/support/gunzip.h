/* Checks on gzip streams, with zlib as the independent reader. */
#pragma once

#include <zlib.h>

#include "base/random.h"
#include "exporters/prometheus/gzip.h"
#include "tests/support/unit.h"

static inline void assert_gunzips_to(const struct buffer *packed, const struct buffer *plain) {
    _cleanup_free_ unsigned char *text = malloc(plain->size + 1);
    z_stream z = {.next_in = (void *)packed->data,
                  .avail_in = packed->size,
                  .next_out = text,
                  .avail_out = plain->size + 1};
    assert_int_equal(inflateInit2(&z, 16 + MAX_WBITS), Z_OK);
    assert_int_equal(inflate(&z, Z_FINISH), Z_STREAM_END);
    assert_int_equal(z.avail_in, 0);
    assert_int_equal(z.total_out, plain->size);
    assert_memory_equal(text, plain->data, plain->size);
    inflateEnd(&z);
}

/* Pieces of any size, from one reused block as the renderer gives them, then an empty last one. */
static inline void assert_gzip_takes_noise(void) {
    static uint64_t piece[10000];
    uint64_t seed = 1;
    _cleanup_(buffer_done) struct buffer plain = {0}, packed = {0};
    _cleanup_(gzip_freep) struct gzip *gzip = NULL;
    assert_int_equal(gzip_new(&packed, &gzip), 0);
    for (int round = 0; round < 20; round++) {
        for (size_t i = 0; i < ARRAY_SIZE(piece); i++)
            piece[i] = random_next(&seed);
        size_t size = random_next(&seed) % sizeof(piece);
        buffer_append(&plain, piece, size);
        gzip_write(gzip, piece, size, false);
    }
    gzip_write(gzip, piece, 0, true);
    assert_gunzips_to(&packed, &plain);
}
