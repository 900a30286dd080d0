#include "cmd/top/table.h"

const struct view_definition view_definitions[VIEW_COUNT] = {
    [VIEW_WORKLOADS] = {"workloads", "WORKLOAD", 'w', LEVEL_CGROUP, "workload", "CPU%"},
    [VIEW_CGROUPS] = {"cgroups", "CGROUP", 'g', LEVEL_CGROUP, NULL, "CPU%"},
    [VIEW_CPUS] = {"cpus", "CPU", 'c', LEVEL_CPU},
    [VIEW_SOCKETS] = {"sockets", "SOCKET", 's', LEVEL_SOCKET},
    [VIEW_CACHES] = {"caches", "SOCKET/CACHE", 'l', LEVEL_CACHE},
};

void table_free(struct table *table) {
    if (!table)
        return;
    free(table->rows);
    free(table->rates);
    details_free(table->details);
    free(table->cache_names);
    free(table);
}

static void add_standing(struct table *t, size_t index, const struct marks *marks) {
    const struct standing *standing = &t->rows[index].standing;
    t->rows[index].standing = standing_of(&t->rates->rows[index], marks);
    t->n_troubled[standing->trouble]++;
    t->has_pods |= *standing_pod(standing) != '\0';
    t->has_neighbours |= standing_has_neighbours(standing);
}

static int fill_rows(struct table *t, const struct rates_query *query, const struct marks *marks) {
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
        add_standing(t, i, marks);
    }
    return 0;
}

static int fill_table(struct table *t, const struct table_source *source) {
    const struct view_definition *view = &view_definitions[t->view];
    bool has_cgroups = view->level == LEVEL_CGROUP;
    _cleanup_(baseline_freep) struct baseline *clock = baseline_new(source->before, NULL, 0);
    _cleanup_(details_freep) struct details *earlier = details_new(source->before, NULL, 0);
    if (clock && earlier)
        t->details = details_new(source->after, earlier, baseline_age(clock, source->after));
    if (!t->details || !details_add_neighbours(t->details, source->after))
        return -ENOMEM;
    columns_choose(&t->columns, source->after, t->details, source->ratios, view->level,
                   source->order);

    const struct rates_query query = {view->level, view->by, t->columns.items, t->columns.n,
                                      has_cgroups ? t->details : NULL};
    _cleanup_(baseline_freep) struct baseline *baseline =
        baseline_new(source->before, query.measures, query.n_measures);
    t->rates = baseline ? rates_evaluate(baseline, source->after, &query) : NULL;
    return t->rates ? fill_rows(t, &query, has_cgroups ? source->marks : NULL) : -ENOMEM;
}

int table_build(const struct table_source *source, enum view view, struct table **ret) {
    _cleanup_(table_freep) struct table *t = calloc(1, sizeof(*t));
    if (!t)
        return -ENOMEM;
    t->view = view;
    int r = fill_table(t, source);
    if (r == 0)
        *ret = TAKE_PTR(t);
    return r;
}

int table_find_column(const struct table *table, const char *word) {
    for (size_t i = 0; i < table->columns.n; i++)
        if (column_title_matches(table->columns.items[i].title, word))
            return (int)i;
    bool is_name = strcasecmp(word, "name") == 0 ||
                   column_title_matches(view_definitions[table->view].title, word);
    return is_name ? TABLE_BY_NAME : -ENOENT;
}

struct row_order {
    int column, direction;
    bool has_troubled_first;
};

static int compare_rows(const void *a, const void *b, void *context) {
    const struct table_row *x = a, *y = b;
    const struct row_order *order = context;
    if (order->has_troubled_first && x->standing.trouble != y->standing.trouble)
        return x->standing.trouble > y->standing.trouble ? -1 : 1;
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

void table_sort_troubled_first(struct table *table, int column) {
    qsort_r(table->rows, table->n_rows, sizeof(*table->rows), compare_rows,
            &(struct row_order){column, 1, true});
}
