#include "exporters/prometheus/scrape.h"

#include <errno.h>
#include <math.h>

#include "exporters/prometheus/exposition.h"

struct renderer {
    struct exposition out;
    struct buffer row_labels; /* of every row of a block, escaped once for all its columns */
    struct buffer labels;     /* of a series whose column has labels too */
};

static void append_labels(struct buffer *b, struct label_set set) {
    for (struct label label; label_set_next(&set, &label);)
        label_add(b, label.name, label.value);
}

/* The column after the last one of the family that begins at `first`. */
static size_t family_end(const struct metric_block *block, size_t first) {
    const char *name = block_column(block, first).family.name;
    size_t end = first + 1;
    while (end < block->n_columns && strcmp(block_column(block, end).family.name, name) == 0)
        end++;
    return end;
}

/* A row's labels are in `row_labels`, from its start to the next row's. */
static void render_family(struct renderer *r, const struct metric_block *block,
                          const size_t *starts, size_t first, size_t end) {
    const struct metric_column head = block_column(block, first);
    if (head.family.type == METRIC_INTERNAL)
        return;
    exposition_family(&r->out, &head.family);
    for (size_t row = 0; row < block->n_rows; row++)
        for (size_t column = first; column < end; column++) {
            const char *labels = r->row_labels.data + starts[row];
            size_t size = starts[row + 1] - starts[row];
            double value = block_value(block, row, (int)column);
            if ((*head.labels.packed || column > first) && !isnan(value)) {
                r->labels.size = 0;
                buffer_append(&r->labels, labels, size);
                append_labels(&r->labels, block_column(block, column).labels);
                labels = r->labels.data;
                size = r->labels.size;
            }
            exposition_series(&r->out, labels, size, value);
        }
}

static int render_block(struct renderer *r, const struct metric_block *block) {
    _cleanup_free_ size_t *starts = calloc(block->n_rows + 1, sizeof(*starts));
    r->row_labels.size = 0;
    for (size_t row = 0; starts && row < block->n_rows; row++) {
        append_labels(&r->row_labels, block_labels(block, row));
        starts[row + 1] = r->row_labels.size;
    }
    if (!starts || !buffer_reserve(&r->row_labels, 0))
        return -ENOMEM;
    for (size_t first = 0, end; first < block->n_columns; first = end) {
        end = family_end(block, first);
        render_family(r, block, starts, first, end);
    }
    return r->labels.failed ? -ENOMEM : 0;
}

static int render_table(struct renderer *r, const struct metrics *table) {
    for (size_t i = 0; i < metrics_block_count(table); i++) {
        struct metric_block block = metrics_block(table, i);
        if (render_block(r, &block) < 0)
            return -ENOMEM;
    }
    return 0;
}

static void renderer_done(struct renderer *r) {
    gzip_free(r->out.gzip);
    exposition_done(&r->out);
    buffer_done(&r->labels);
    buffer_done(&r->row_labels);
}

int scrape_render(const struct metrics *const *tables, size_t n, enum format format, bool compress,
                  struct buffer *out) {
    _cleanup_(renderer_done) struct renderer r = {.out.format = format};
    if (!compress)
        r.out.text = TAKE(*out, (struct buffer){0});
    else if (gzip_new(out, &r.out.gzip) < 0)
        return -ENOMEM;
    for (size_t i = 0; i < n; i++)
        if (render_table(&r, tables[i]) < 0)
            return -ENOMEM;
    if (exposition_finish(&r.out) < 0)
        return -ENOMEM;
    if (!compress)
        *out = TAKE(r.out.text, (struct buffer){0});
    return out->failed ? -ENOMEM : 0;
}
