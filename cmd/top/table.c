#include "cmd/top/table.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

void table_free(struct table *table) {
    if (!table)
        return;
    free(table->rows);
    free(table->rates);
    free(table->cache_names);
    free(table);
}

static bool has_signal(const struct metric_block *block, enum level level, const char *signal) {
    int column = level_total_column(block, level, signal);
    for (size_t row = 0; column >= 0 && row < block->n_rows; row++)
        if (!isnan(block_value(block, row, column)))
            return true;
    return false;
}

static bool shows_signal(const struct table *t, const char *signal) {
    for (const struct measure *c = t->columns; c < t->columns + t->n_columns; c++)
        if ((c->signal && strcmp(c->signal, signal) == 0) ||
            (c->other && strcmp(c->other, signal) == 0))
            return true;
    return false;
}

static void add_titled_columns(struct table *t, const struct metric_block *block, enum level level,
                               const struct ratios *ratios) {
    struct measure all[COLUMNS_MAX];
    size_t n = columns_list(ratios, all);
    for (const struct measure *c = all; c < all + n; c++)
        if ((c->kind != MEASURE_CPU_TIME || level == LEVEL_CGROUP) &&
            (!c->signal || has_signal(block, level, c->signal)) &&
            (!c->other || has_signal(block, level, c->other)))
            t->columns[t->n_columns++] = *c;
}

/* A level's signals are the columns that come before its time. */
static void add_other_columns(struct table *t, const struct metric_block *block, enum level level) {
    for (int i = 0; i < level_seconds_column(block, level); i++) {
        char *signal = t->others[i].signal, *title = t->others[i].title;
        size_t length = 0;
        const char *stem = level_family_stem(level, block_column(block, i).family.name, &length);
        snprintf(signal, sizeof(t->others[i].signal), "%.*s", (int)length, stem ?: "");
        if (!has_signal(block, level, signal) || shows_signal(t, signal))
            continue;
        snprintf(title, sizeof(t->others[i].title), "%.*s/s", (int)length, stem);
        for (char *c = title; *c; c++)
            *c = (char)toupper((unsigned char)*c);
        t->columns[t->n_columns++] = (struct measure){title, MEASURE_RATE, signal};
    }
}

static int fill_rows(struct table *t, const struct rates_query *query) {
    t->n_rows = t->rates->n_rows;
    t->rows = calloc(t->n_rows + 1, sizeof(*t->rows));
    t->cache_names =
        calloc(query->level == LEVEL_CACHE ? t->n_rows + 1 : 1, sizeof(*t->cache_names));
    if (!t->rows || !t->cache_names)
        return -ENOMEM;
    for (size_t i = 0; i < t->n_rows; i++) {
        struct label_set labels = t->rates->rows[i].labels;
        const char *name = label_set_get(labels, query->by ?: level_definitions[query->level].name);
        if (query->level == LEVEL_CACHE) {
            snprintf(t->cache_names[i], sizeof(*t->cache_names), "%s/%s",
                     label_set_get(labels, "socket"), name);
            name = t->cache_names[i];
        }
        t->rows[i] =
            (struct table_row){name, label_set_get(labels, "microarch"), t->rates->rows[i].values};
        t->is_hybrid |= strcmp(t->rows[i].microarch, t->rows[0].microarch) != 0;
    }
    return 0;
}

int table_build(const struct metrics *before, const struct metrics *after,
                const struct ratios *ratios, enum view view, struct table **ret) {
    _cleanup_(table_freep) struct table *t = calloc(1, sizeof(*t));
    if (!t)
        return -ENOMEM;
    enum level level = view_definitions[view].level;
    struct metric_block block = level_block(after, level);
    t->view = view;
    add_titled_columns(t, &block, level, ratios);
    add_other_columns(t, &block, level);

    const struct rates_query query = {level, view_definitions[view].by, t->columns, t->n_columns};
    _cleanup_(baseline_freep) struct baseline *baseline = baseline_new(before, &query);
    t->rates = baseline ? rates_evaluate(baseline, after, &query) : NULL;
    if (!t->rates || fill_rows(t, &query) < 0)
        return -ENOMEM;
    *ret = TAKE_PTR(t);
    return 0;
}

int table_find_column(const struct table *table, const char *word) {
    for (size_t i = 0; i < table->n_columns; i++)
        if (column_title_matches(table->columns[i].title, word))
            return (int)i;
    bool is_name = strcasecmp(word, "name") == 0 ||
                   column_title_matches(view_definitions[table->view].title, word);
    return is_name ? TABLE_BY_NAME : -ENOENT;
}

struct row_order {
    int column, direction;
};

static int compare_rows(const void *a, const void *b, void *context) {
    const struct table_row *x = a, *y = b;
    const struct row_order *order = context;
    int by_name = strverscmp(x->name, y->name);
    if (by_name == 0)
        by_name = strcmp(x->microarch, y->microarch);
    if (order->column == TABLE_BY_NAME)
        return by_name * order->direction;
    double p = x->cells[order->column], q = y->cells[order->column];
    if (isnan(p) != isnan(q))
        return isnan(p) ? 1 : -1;
    return p < q || p > q ? (p < q ? 1 : -1) * order->direction : by_name;
}

void table_sort(struct table *table, int column, bool reversed) {
    qsort_r(table->rows, table->n_rows, sizeof(*table->rows), compare_rows,
            &(struct row_order){column, reversed ? -1 : 1});
}
