#include "exporters/prometheus/scrape.h"

#include <errno.h>

#include "exporters/prometheus/exposition.h"

struct renderer {
    struct exposition out;
    struct buffer piece; /* text on its way to gzip */
    /* The labels of a block's rows and then of its columns, each escaped only once. */
    struct buffer escaped;
    struct buffer starts; /* a size_t for each of those, and one for their end */
};

static void add_start(struct renderer *r) {
    buffer_append(&r->starts, &r->escaped.size, sizeof(r->escaped.size));
}

static void add_labels(struct renderer *r, struct label_set set) {
    for (struct label label; label_set_next(&set, &label);)
        label_add(&r->escaped, label.name, label.value);
    add_start(r);
}

static struct label_text labels_at(const struct renderer *r, size_t index) {
    const size_t *start = (const size_t *)r->starts.data + index;
    return (struct label_text){r->escaped.data + start[0], start[1] - start[0]};
}

/* The column after the last one of the family that begins at `first`. */
static size_t family_end(const struct metric_block *block, size_t first) {
    const char *name = block_column(block, first).family.name;
    size_t end = first + 1;
    while (end < block->n_columns && strcmp(block_column(block, end).family.name, name) == 0)
        end++;
    return end;
}

static void render_family(struct renderer *r, const struct metric_block *block, size_t first,
                          size_t end) {
    const struct metric_family family = block_column(block, first).family;
    if (family.type == METRIC_INTERNAL)
        return;
    exposition_family(&r->out, &family);
    for (size_t row = 0; row < block->n_rows; row++)
        for (size_t column = first; column < end; column++)
            exposition_series(&r->out, labels_at(r, row), labels_at(r, block->n_rows + column),
                              block_value(block, row, (int)column));
}

static int render_block(struct renderer *r, const struct metric_block *block) {
    r->escaped.size = r->starts.size = 0;
    add_start(r);
    for (size_t row = 0; row < block->n_rows; row++)
        add_labels(r, block_labels(block, row));
    for (size_t column = 0; column < block->n_columns; column++)
        add_labels(r, block_column(block, column).labels);
    if (r->starts.failed || !buffer_reserve(&r->escaped, 0))
        return -ENOMEM;
    for (size_t first = 0, end; first < block->n_columns; first = end) {
        end = family_end(block, first);
        render_family(r, block, first, end);
    }
    return 0;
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
    buffer_done(&r->piece);
    buffer_done(&r->escaped);
    buffer_done(&r->starts);
}

int scrape_render(const struct metrics *const *tables, size_t n, enum format format, bool compress,
                  struct buffer *out) {
    _cleanup_(renderer_done) struct renderer r = {.out.format = format};
    r.out.text = compress ? &r.piece : out;
    if (compress && gzip_new(out, &r.out.gzip) < 0)
        return -ENOMEM;
    for (size_t i = 0; i < n; i++)
        if (render_table(&r, tables[i]) < 0)
            return -ENOMEM;
    return exposition_finish(&r.out) < 0 || out->failed ? -ENOMEM : 0;
}
