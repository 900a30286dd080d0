#include "collector/metrics/rates.h"

#include "collector/metrics/key.h"
#include "collector/metrics/signal_reports.h"

/* What goes with a column of the later table. Each is negative if there is none. */
struct column_links {
    int saved;   /* the same column in the baseline */
    int counted; /* for a signal, the counted time of its group on the present core type */
};

/* A measure, summed over rows. */
struct measure_sum {
    int signal, other; /* columns */
    struct measure_parts parts;
};

struct evaluation {
    const struct rates_query *query;
    const struct baseline *before;
    struct metric_block block;
    struct column_links *links;
    struct measure_sum *sums;
    double elapsed;
    int seconds_column;

    /* The row that is being added. */
    const struct rates_member *member;
    const struct saved_row *then; /* NULL if it is new, or has started again */
};

/* Each core type groups the signals in its own way. Sockets and caches have no microarch, and every
 * core type reports their signals alike. */
static void link_groups(struct evaluation *e, const struct metrics *m, const char *microarch) {
    for (size_t i = 0; i < e->block.n_columns; i++)
        e->links[i].counted = -1;
    struct metric_block reports = signal_reports_info(m);
    for (size_t i = 0; i < reports.n_rows; i++) {
        int column =
            level_total_column(&e->block, e->query->level, block_label(&reports, i, "signal"));
        if (column >= 0 &&
            (!*microarch || strcmp(block_label(&reports, i, "microarch"), microarch) == 0))
            e->links[column].counted =
                level_counted_column(&e->block, e->query->level, block_label(&reports, i, "group"));
    }
}

static bool has_series(const struct evaluation *e, int column) {
    return !isnan(block_value(&e->block, e->member->row, column));
}

static double delta(const struct evaluation *e, int column) {
    if (!e->then || column < 0 || e->links[column].saved < 0)
        return NAN;
    return counter_increase(block_value(&e->block, e->member->row, column),
                            e->then->values[e->links[column].saved]);
}

static double counted_seconds(const struct evaluation *e, int signal) {
    return has_series(e, signal) ? delta(e, e->links[signal].counted) : NAN;
}

static double least_counted_seconds(const struct evaluation *e) {
    double least = NAN; /* which fmin() passes over */
    for (int column = 0; column < (int)e->block.n_columns; column++)
        if (e->links[column].counted >= 0)
            least = fmin(least, counted_seconds(e, column));
    return least;
}

/* A group that never got a slice leaves its totals unchanged, which does not mean zero events. */
static double count(const struct evaluation *e, int signal) {
    return counted_seconds(e, signal) == 0 && e->member->seconds > 0 ? NAN : delta(e, signal);
}

static struct measure_parts per_second(const struct evaluation *e, double amount) {
    double rate = amount / (e->query->level == LEVEL_CGROUP ? e->elapsed : e->member->seconds);
    return (struct measure_parts){isfinite(rate) ? rate : NAN, 1};
}

static struct measure_parts measure_row(const struct evaluation *e, const struct measure *measure,
                                        const struct measure_sum *sum) {
    if (measure_is_detail(measure))
        return details_measure(e->member->details, measure);
    if (measure->kind == MEASURE_CPU_TIME)
        return per_second(e, e->member->seconds);
    if (measure->kind == MEASURE_COVERAGE)
        return (struct measure_parts){measure->signal ? counted_seconds(e, sum->signal)
                                                      : least_counted_seconds(e),
                                      e->member->seconds};
    if (sum->signal < 0)
        return (struct measure_parts){NAN, NAN};
    double signal = count(e, sum->signal);
    if (measure_is_rate(measure))
        return per_second(e, signal);
    return (struct measure_parts){measure->scale * signal,
                                  count(e, sum->other) +
                                      (measure->kind == MEASURE_SHARE ? signal : 0)};
}

/* Rates add up. What cgroups suffer side by side does not, and a mean would hide one among many. */
static void add_parts(struct measure_parts *sum, const struct measure *measure,
                      struct measure_parts parts) {
    if (isnan(parts.numerator) || isnan(parts.denominator))
        return;
    if (measure->kind == MEASURE_PRESSURE || measure->kind == MEASURE_NEIGHBOUR_FILLS)
        *sum = (struct measure_parts){fmax(sum->numerator, parts.numerator), 1};
    else if (measure->kind == MEASURE_CPU_TIME || measure_is_rate(measure))
        *sum = (struct measure_parts){sum->numerator + parts.numerator, 1};
    else
        *sum = (struct measure_parts){sum->numerator + parts.numerator,
                                      sum->denominator + parts.denominator};
}

static double divide(const struct measure *measure, struct measure_parts parts) {
    double value = (measure->is_percentage ? 100 : 1) * parts.numerator / parts.denominator;
    return isfinite(value) ? value : NAN;
}

static void begin_member(struct evaluation *e, struct rates_member *member) {
    enum level level = e->query->level;
    member->key = baseline_row_key(member->labels, level);
    const struct saved_row *then = baseline_find_row(e->before, level, member->key);
    member->seconds = counter_increase(block_value(&e->block, member->row, e->seconds_column),
                                       then ? then->seconds : NAN);
    member->details = details_find(e->query->details, member->labels, member->key);
    e->member = member;
    e->then = isnan(member->seconds) ? NULL : then;
}

static void add_member(struct evaluation *e, struct rates_member *member) {
    begin_member(e, member);
    for (size_t i = 0; i < e->query->n_measures; i++) {
        const struct measure *measure = &e->query->measures[i];
        struct measure_sum *sum = &e->sums[i];
        struct measure_parts parts = measure_row(e, measure, sum);
        if (measure->kind == MEASURE_HOST_RATE && has_series(e, sum->signal) &&
            isnan(delta(e, sum->signal)))
            sum->parts.numerator = NAN;
        add_parts(&sum->parts, measure, parts);
        if (member->values)
            member->values[i] = divide(measure, parts);
    }
}

/* Divides the sums, and clears them for the next rows. */
static void finish_sums(struct evaluation *e, double *values) {
    for (size_t i = 0; i < e->query->n_measures; i++) {
        values[i] = divide(&e->query->measures[i], e->sums[i].parts);
        e->sums[i].parts = (struct measure_parts){0};
    }
}

static int signal_column(const struct evaluation *e, const char *signal) {
    return signal ? level_total_column(&e->block, e->query->level, signal) : -ENOENT;
}

static void find_columns(struct evaluation *e) {
    e->seconds_column = level_seconds_column(&e->block, e->query->level);
    for (int i = 0; i < (int)e->block.n_columns; i++)
        e->links[i].saved = baseline_find_column(e->before, e->query->level, &e->block, i);
    for (size_t i = 0; i < e->query->n_measures; i++) {
        e->sums[i].signal = signal_column(e, e->query->measures[i].signal);
        e->sums[i].other = signal_column(e, e->query->measures[i].other);
    }
}

static int compare_members(const void *a, const void *b) {
    const struct rates_member *x = a, *y = b;
    return key_compare(x->microarch_key, y->microarch_key) ?: key_compare(x->name_key, y->name_key);
}

/* Lists the block's rows, with those of one sum adjacent. `values` is NULL, or has room for all. */
static void list_members(const struct evaluation *e, struct rates_member *members, double *values) {
    for (size_t row = 0; row < e->block.n_rows; row++) {
        struct label_set labels = block_labels(&e->block, row);
        const char *microarch = label_set_get(labels, "microarch");
        const char *name = e->query->by ? label_set_get(labels, e->query->by) : "";
        members[row] =
            (struct rates_member){labels,
                                  microarch,
                                  name,
                                  key_of(microarch),
                                  key_of(name),
                                  row,
                                  .values = values ? values + row * e->query->n_measures : NULL};
    }
    qsort(members, e->block.n_rows, sizeof(*members), compare_members);
}

static void sum_members(struct evaluation *e, const struct metrics *after,
                        struct rates_member *members, double *values, struct rates *rates) {
    size_t n = e->block.n_rows;
    for (size_t first = 0, next = 0; first < n; first = next, values += e->query->n_measures) {
        if (first == 0 || members[first].microarch_key != members[first - 1].microarch_key)
            link_groups(e, after, members[first].microarch);
        do
            add_member(e, &members[next++]);
        while (next < n && e->query->by && compare_members(&members[first], &members[next]) == 0);
        finish_sums(e, values);
        rates->rows[rates->n_rows++] =
            (struct rates_row){members[first].labels, values, &members[first], next - first};
    }
}

/* One allocation holds the rows, their members, the rows' values and then the members'. */
struct rates *rates_evaluate(const struct baseline *before, const struct metrics *after,
                             const struct rates_query *query) {
    struct metric_block block = level_block(after, query->level);
    size_t n = block.n_rows, n_values = n * query->n_measures;
    _cleanup_free_ struct column_links *links = calloc(block.n_columns + 1, sizeof(*links));
    _cleanup_free_ struct measure_sum *sums = calloc(query->n_measures + 1, sizeof(*sums));
    _cleanup_free_ struct rates *rates =
        malloc(sizeof(*rates) + n * (sizeof(struct rates_row) + sizeof(struct rates_member)) +
               (query->has_member_values ? 2 : 1) * n_values * sizeof(double));
    if (!links || !sums || !rates)
        return NULL;
    *rates = (struct rates){baseline_age(before, after)};
    struct rates_member *members = (struct rates_member *)(rates->rows + n);
    double *values = (double *)(members + n);

    struct evaluation e = {query, before, block, links, sums, rates->seconds};
    find_columns(&e);
    list_members(&e, members, query->has_member_values ? values + n_values : NULL);
    sum_members(&e, after, members, values, rates);
    return TAKE_PTR(rates);
}
