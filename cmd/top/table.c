#include "cmd/top/table.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* What one cgroup, CPU, socket or cache did, by the later scrape's indexes. NaN if not measured. */
struct change {
    double seconds;
    double counts[SCRAPE_MAX_SIGNALS];
    double counted[SCRAPE_MAX_SIGNALS]; /* the seconds of each signal's group */
};

struct fraction {
    double above, below;
};

struct builder {
    const struct scrape *before, *after;
    struct table *table;
    int earlier[SCRAPE_MAX_SIGNALS]; /* each signal's index in `before` */
    bool present[SCRAPE_MAX_SIGNALS], shown[SCRAPE_MAX_SIGNALS];
    int operands[TABLE_MAX_COLUMNS][2];
};

void table_free(struct table *table) {
    if (!table)
        return;
    free(table->rows);
    free(table->cells);
    free(table);
}

static double rise(double now, double then) {
    return now >= then ? now - then : NAN;
}

static void find_change(const struct builder *b, const struct scrape_row *now, struct change *c) {
    const struct scrape_row *then = scrape_find(b->before, now);
    c->seconds = then ? rise(now->seconds, then->seconds) : NAN;
    for (int i = 0; i < (int)b->after->n_signals; i++) {
        int group = scrape_group(b->after, now, i);
        c->counts[i] = c->counted[i] = NAN;
        if (!then || b->earlier[i] < 0 || isnan(now->totals[i]))
            continue;
        if (group >= 0 && b->earlier[group] >= 0)
            c->counted[i] = rise(now->counted[group], then->counted[b->earlier[group]]);
        /* A group that never got its turn leaves its counters still, which is not zero work. */
        if (!(c->counted[i] == 0 && c->seconds > 0))
            c->counts[i] = rise(now->totals[i], then->totals[b->earlier[i]]);
    }
}

/* A cgroup has no clock of its own, so it takes that of a CPU which was there throughout. */
static double elapsed_seconds(const struct scrape *before, const struct scrape *after) {
    double longest = NAN;
    for (size_t i = 0; i < after->n_rows; i++) {
        const struct scrape_row *now = after->rows[i];
        const struct scrape_row *then =
            now->level == LEVEL_CGROUP ? NULL : scrape_find(before, now);
        if (then)
            longest = fmax(longest, rise(now->seconds, then->seconds));
    }
    return longest;
}

static void add_column(struct builder *b, const struct column *column) {
    struct table *t = b->table;
    const char *names[] = {column->signal, column->other};
    int operands[ARRAY_SIZE(names)] = {0};
    if (column->kind == COLUMN_CPU_TIME && view_definitions[t->view].level != LEVEL_CGROUP)
        return;
    size_t n = 0;
    for (; n < ARRAY_SIZE(names) && names[n]; n++) {
        operands[n] = scrape_signal(b->after, names[n]);
        if (operands[n] < 0 || !b->present[operands[n]])
            return;
    }
    while (n > 0)
        b->shown[operands[--n]] = true;
    memcpy(b->operands[t->n_columns], operands, sizeof(operands));
    t->columns[t->n_columns++] = *column;
}

static void choose_columns(struct builder *b) {
    for (const struct column *column = builtin_columns; column->title; column++)
        add_column(b, column);
    for (size_t i = 0; i < b->after->n_signals; i++) {
        const char *name = b->after->signals[i];
        char *title = b->table->titles[i];
        if (!b->present[i] || b->shown[i] || strcmp(name, "attribution_seconds") == 0)
            continue;
        snprintf(title, sizeof(b->table->titles[i]), "%s/s", name);
        for (char *c = title; *c; c++)
            *c = (char)toupper((unsigned char)*c);
        add_column(b, &(struct column){title, COLUMN_RATE, name, NULL, 1, 1});
    }
}

static double least_counted(const struct builder *b, const struct change *c) {
    double least = NAN;
    for (size_t i = 0; i < b->after->n_signals; i++)
        least = fmin(least, c->counted[i]);
    return least;
}

static struct fraction contribution(const struct builder *b, size_t column,
                                    const struct change *c) {
    const int *operands = b->operands[column];
    double first = c->counts[operands[0]], second = c->counts[operands[1]];
    switch (b->table->columns[column].kind) {
    case COLUMN_CPU_TIME:
        return (struct fraction){c->seconds, c->seconds};
    case COLUMN_COVERAGE:
        return (struct fraction){least_counted(b, c), c->seconds};
    case COLUMN_RATE:
        return (struct fraction){first, c->seconds};
    case COLUMN_RATIO:
        return (struct fraction){first, second};
    default:
        return (struct fraction){first, first + second};
    }
}

/* Sums over the members that have both parts, then divides. */
static void fill_cells(const struct builder *b, const struct scrape_row *const *members, size_t n,
                       double *cells) {
    const struct table *t = b->table;
    struct fraction sums[TABLE_MAX_COLUMNS] = {0};
    bool measured[TABLE_MAX_COLUMNS] = {0};
    for (size_t m = 0; m < n; m++) {
        struct change change = {0};
        find_change(b, members[m], &change);
        for (size_t i = 0; i < t->n_columns; i++) {
            struct fraction part = contribution(b, i, &change);
            if (isnan(part.above) || isnan(part.below))
                continue;
            sums[i].above += part.above;
            sums[i].below += part.below;
            measured[i] = true;
        }
    }
    for (size_t i = 0; i < t->n_columns; i++) {
        enum column_kind kind = t->columns[i].kind;
        if (members[0]->level == LEVEL_CGROUP && (kind == COLUMN_RATE || kind == COLUMN_CPU_TIME))
            sums[i].below = t->seconds;
        double value = t->columns[i].factor * sums[i].above / sums[i].below;
        cells[i] = measured[i] && isfinite(value) ? value : NAN;
    }
}

static const char *row_name(const struct table *t, const struct scrape_row *row) {
    return t->view == VIEW_WORKLOADS ? row->workload : row->id;
}

static int compare_members(const void *a, const void *b, void *table) {
    const struct scrape_row *x = *(const void *const *)a, *y = *(const void *const *)b;
    int order = strcmp(row_name(table, x), row_name(table, y));
    return order ? order : strcmp(x->microarch, y->microarch);
}

static int fill_rows(struct builder *b, const struct scrape_row **members, size_t n) {
    struct table *t = b->table;
    t->rows = calloc(n + 1, sizeof(*t->rows));
    t->cells = calloc(n * t->n_columns + 1, sizeof(double));
    if (!t->rows || !t->cells)
        return -ENOMEM;
    qsort_r(members, n, sizeof(void *), compare_members, t);
    for (size_t first = 0, end = 0; first < n; first = end) {
        while (end < n && compare_members(&members[first], &members[end], t) == 0)
            end++;
        struct table_row row = {row_name(t, members[first]), members[first]->microarch,
                                t->cells + t->n_rows * t->n_columns};
        fill_cells(b, members + first, end - first, row.cells);
        t->is_hybrid |= strcmp(row.microarch, members[0]->microarch) != 0;
        t->rows[t->n_rows++] = row;
    }
    return 0;
}

int table_build(const struct scrape *before, const struct scrape *after, enum view view,
                struct table **ret) {
    _cleanup_(table_freep) struct table *table = calloc(1, sizeof(*table));
    _cleanup_free_ const struct scrape_row **members = calloc(after->n_rows + 1, sizeof(void *));
    if (!table || !members)
        return -ENOMEM;
    table->view = view;
    table->seconds = elapsed_seconds(before, after);

    struct builder b = {before, after, table};
    size_t n = 0;
    for (size_t i = 0; i < after->n_rows; i++)
        if (after->rows[i]->level == view_definitions[view].level)
            members[n++] = after->rows[i];
    for (size_t i = 0; i < after->n_signals; i++) {
        b.earlier[i] = scrape_signal(before, after->signals[i]);
        for (size_t m = 0; m < n && !b.present[i]; m++)
            b.present[i] = !isnan(members[m]->totals[i]);
    }
    choose_columns(&b);
    int r = fill_rows(&b, members, n);
    if (r == 0)
        *ret = TAKE_PTR(table);
    return r;
}

int table_find_column(const struct table *table, const char *word) {
    for (size_t i = 0; i < table->n_columns; i++)
        if (column_title_matches(table->columns[i].title, word))
            return (int)i;
    bool is_name = strcasecmp(word, "name") == 0 ||
                   column_title_matches(view_definitions[table->view].title, word);
    return is_name ? TABLE_BY_NAME : -ENOENT;
}

struct order {
    int column, direction;
};

static int compare_rows(const void *a, const void *b, void *context) {
    const struct table_row *x = a, *y = b;
    const struct order *order = context;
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
            &(struct order){column, reversed ? -1 : 1});
}
