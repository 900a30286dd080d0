#include "cmd/top/table.h"

#include <ctype.h>
#include <math.h>

const struct view_definition view_definitions[VIEW_COUNT] = {
    [VIEW_WORKLOADS] = {"workloads", "WORKLOAD", 'w', LEVEL_CGROUP, "workload", "CPU%"},
    [VIEW_CGROUPS] = {"cgroups", "CGROUP", 'g', LEVEL_CGROUP, NULL, "CPU%"},
    [VIEW_CPUS] = {"cpus", "CPU", 'c', LEVEL_CPU},
    [VIEW_SOCKETS] = {"sockets", "SOCKET", 's', LEVEL_SOCKET},
    [VIEW_CACHES] = {"caches", "SOCKET/CACHE", 'l', LEVEL_CACHE},
};

/* The most telling columns come first, since a narrow terminal shows only a few. */
static const struct measure before_ratios[] = {
    {"CPU%", MEASURE_CPU_TIME, .is_percentage = true},
    {"COVER%", MEASURE_COVERAGE, .is_percentage = true},
    {"READ_BYTES/S", MEASURE_RATE, "dram_read_bytes"},
    {"WRITE_BYTES/S", MEASURE_RATE, "dram_write_bytes"},
    {"LOOKUPS/S", MEASURE_RATE, "shared_l3_accesses"},
    {"MISSES/S", MEASURE_RATE, "shared_l3_misses"},
};

static const struct measure after_ratios[] = {
    {"CYCLES/S", MEASURE_RATE, "cycles"},
    {"FAULTS/S", MEASURE_RATE, "page_faults"},
    {"SWITCHES/S", MEASURE_RATE, "context_switches"},
    {"MAJOR_FAULTS/S", MEASURE_RATE, "major_page_faults"},
    {"MIGRATIONS/S", MEASURE_RATE, "migrations"},
};

_Static_assert(ARRAY_SIZE(before_ratios) + ARRAY_SIZE(after_ratios) <= TABLE_MAX_FIXED, "");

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

static void add_if_counted(struct table *t, const struct metric_block *block, struct measure c) {
    enum level level = view_definitions[t->view].level;
    if ((c.kind != MEASURE_CPU_TIME || level == LEVEL_CGROUP) &&
        (!c.signal || has_signal(block, level, c.signal)) &&
        (!c.other || has_signal(block, level, c.other)))
        t->columns[t->n_columns++] = c;
}

static void add_titled_columns(struct table *t, const struct metric_block *block,
                               const struct ratios *ratios) {
    const struct ratio *ranked[RATIOS_MAX];
    for (size_t i = 0; i < ARRAY_SIZE(before_ratios); i++)
        add_if_counted(t, block, before_ratios[i]);
    for (size_t i = 0, n = ratios_ranked(ratios, RANKING_TOP, ranked); i < n; i++)
        add_if_counted(t, block, measure_of_ratio(ranked[i], ranked[i]->top_title));
    for (size_t i = 0; i < ARRAY_SIZE(after_ratios); i++)
        add_if_counted(t, block, after_ratios[i]);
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
    t->cache_names = calloc(t->n_rows + 1, sizeof(*t->cache_names));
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
    add_titled_columns(t, &block, ratios);
    add_other_columns(t, &block, level);

    const struct rates_query query = {level, view_definitions[view].by, t->columns, t->n_columns};
    _cleanup_(baseline_freep) struct baseline *baseline = baseline_new(before, &query);
    t->rates = baseline ? rates_evaluate(baseline, after, &query) : NULL;
    if (!t->rates || fill_rows(t, &query) < 0)
        return -ENOMEM;
    *ret = TAKE_PTR(t);
    return 0;
}

/* Whether `word`, as given to --sort, means the column `title`: l3_mpki, cpu, CPU% or faults. */
static bool title_matches(const char *title, const char *word) {
    size_t stem = strcspn(title, "%/");
    return strcasecmp(title, word) == 0 ||
           (strlen(word) == stem && strncasecmp(title, word, stem) == 0);
}

int table_find_column(const struct table *table, const char *word) {
    for (size_t i = 0; i < table->n_columns; i++)
        if (title_matches(table->columns[i].title, word))
            return (int)i;
    bool is_name =
        strcasecmp(word, "name") == 0 || title_matches(view_definitions[table->view].title, word);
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
    double p = x->values[order->column], q = y->values[order->column];
    if (isnan(p) != isnan(q))
        return isnan(p) ? 1 : -1;
    return p < q || p > q ? (p < q ? 1 : -1) * order->direction : by_name;
}

void table_sort(struct table *table, int column, bool reversed) {
    qsort_r(table->rows, table->n_rows, sizeof(*table->rows), compare_rows,
            &(struct row_order){column, reversed ? -1 : 1});
}
