#include "collector/metrics/rates.h"

#include <math.h>

#include "base/hash.h"
#include "collector/metrics/signal_reports.h"

struct measure measure_of_ratio(const struct ratio *ratio, const char *title) {
    return (struct measure){title,
                            ratio->other_is_rest ? MEASURE_SHARE : MEASURE_RATIO,
                            signal_definitions[ratio->numerator].name,
                            signal_definitions[ratio->other].name,
                            ratio->scale,
                            ratio->is_share};
}

/* Indexes differ from one table to the next, so rows and columns are matched by hashed names. */
struct saved_row {
    uint64_t key;
    double seconds;
    double values[];
};

struct saved_column {
    uint64_t key;
    int index; /* in the table that it came from */
};

struct saved_level {
    struct saved_column *columns;
    char *rows; /* in order of key */
    size_t n_columns, n_rows, row_size;
};

struct baseline {
    struct saved_level levels[LEVEL_COUNT];
};

static uint64_t row_key(const struct metric_block *block, enum level level, size_t row) {
    uint64_t key = hash_string(HASH_START, block_label(block, row, level_definitions[level].name));
    return hash_string(key, block_label(block, row, level == LEVEL_CACHE ? "socket" : "microarch"));
}

static uint64_t column_key(const struct metric_block *block, int index) {
    struct metric_column column = block_column(block, index);
    uint64_t key = hash_string(HASH_START, column.family.name);
    return hash_string(key, label_set_get(column.labels, "group"));
}

static int compare_keys(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static int signal_column(const struct metric_block *block, enum level level, const char *signal) {
    return signal ? level_total_column(block, level, signal) : -1;
}

static bool is_needed(const struct metric_block *block, enum level level, int column,
                      const struct rates_query *query) {
    for (const struct measure *m = query->measures; m < query->measures + query->n_measures; m++)
        if (column == signal_column(block, level, m->signal) ||
            column == signal_column(block, level, m->other))
            return true;
    return level != LEVEL_CGROUP || *label_set_get(block_column(block, column).labels, "group");
}

static bool save_level(struct saved_level *saved, const struct metrics *m, enum level level,
                       const struct rates_query *query) {
    struct metric_block block = level_block(m, level);
    saved->columns = calloc(block.n_columns + 1, sizeof(*saved->columns));
    for (int i = 0; saved->columns && i < (int)block.n_columns; i++)
        if (is_needed(&block, level, i, query))
            saved->columns[saved->n_columns++] = (struct saved_column){column_key(&block, i), i};
    saved->row_size = sizeof(struct saved_row) + saved->n_columns * sizeof(double);
    saved->rows = calloc(block.n_rows + 1, saved->row_size);
    if (!saved->columns || !saved->rows)
        return false;

    int seconds_column = level_seconds_column(&block, level);
    for (size_t row = 0; row < block.n_rows; row++) {
        struct saved_row *copy = (struct saved_row *)(saved->rows + row * saved->row_size);
        copy->key = row_key(&block, level, row);
        copy->seconds = block_value(&block, row, seconds_column);
        for (size_t i = 0; i < saved->n_columns; i++)
            copy->values[i] = block_value(&block, row, saved->columns[i].index);
    }
    saved->n_rows = block.n_rows;
    qsort(saved->rows, saved->n_rows, saved->row_size, compare_keys);
    return true;
}

struct baseline *baseline_new(const struct metrics *m, const struct rates_query *query) {
    _cleanup_(baseline_freep) struct baseline *baseline = calloc(1, sizeof(*baseline));
    for (enum level level = 0; baseline && level < LEVEL_COUNT; level++)
        if (!save_level(&baseline->levels[level], m, level, query))
            return NULL;
    return TAKE_PTR(baseline);
}

void baseline_free(struct baseline *baseline) {
    for (enum level level = 0; baseline && level < LEVEL_COUNT; level++) {
        free(baseline->levels[level].columns);
        free(baseline->levels[level].rows);
    }
    free(baseline);
}

static const struct saved_row *find_saved_row(const struct baseline *baseline, enum level level,
                                              const struct metric_block *block, size_t row) {
    const struct saved_level *saved = &baseline->levels[level];
    uint64_t key = row_key(block, level, row);
    return bsearch(&key, saved->rows, saved->n_rows, saved->row_size, compare_keys);
}

static int find_saved_column(const struct saved_level *saved, uint64_t key) {
    for (size_t i = 0; i < saved->n_columns; i++)
        if (saved->columns[i].key == key)
            return (int)i;
    return -1;
}

static double increase(double now, double then) {
    return now >= then ? now - then : NAN;
}

/* A cgroup has only CPU time, so the elapsed time is that of a CPU which was online throughout. */
static double elapsed_seconds(const struct baseline *before, const struct metrics *after) {
    double longest = NAN;
    for (enum level level = LEVEL_CPU; level < LEVEL_COUNT; level++) {
        struct metric_block block = level_block(after, level);
        int column = level_seconds_column(&block, level);
        for (size_t row = 0; row < block.n_rows; row++) {
            const struct saved_row *then = find_saved_row(before, level, &block, row);
            if (then)
                longest = fmax(longest, increase(block_value(&block, row, column), then->seconds));
        }
    }
    return longest;
}

/* What goes with a column of the later table. Each is negative if there is none. */
struct column_links {
    int saved;   /* the same column in the baseline */
    int counted; /* for a signal, the counted time of its group on the present core type */
};

/* A measure, summed over rows. */
struct measure_sum {
    int signal, other; /* columns */
    double numerator, denominator;
};

struct evaluation {
    const struct rates_query *query;
    struct metric_block block;
    struct column_links *links;
    struct measure_sum *sums;
    double elapsed;
    int seconds_column;

    /* The row that is being added. */
    size_t row;
    const struct saved_row *then;
    double seconds;
};

/* Each core type groups the signals in its own way. Sockets and caches have no microarch, and every
 * core type reports their signals alike. */
static void link_groups(struct evaluation *e, const struct metrics *m, const char *microarch) {
    for (size_t i = 0; i < e->block.n_columns; i++)
        e->links[i].counted = -1;
    for (size_t i = 0, n = signal_report_count(m); i < n; i++) {
        struct signal_report report = signal_report_at(m, i);
        int column = level_total_column(&e->block, e->query->level, report.signal);
        if (column >= 0 && (!*microarch || strcmp(report.microarch, microarch) == 0))
            e->links[column].counted =
                level_counted_column(&e->block, e->query->level, report.group);
    }
}

static bool has_series(const struct evaluation *e, int column) {
    return !isnan(block_value(&e->block, e->row, column));
}

static double delta(const struct evaluation *e, int column) {
    if (!e->then || isnan(e->seconds) || column < 0 || e->links[column].saved < 0)
        return NAN;
    return increase(block_value(&e->block, e->row, column),
                    e->then->values[e->links[column].saved]);
}

static double counted_seconds(const struct evaluation *e, int signal) {
    return has_series(e, signal) ? delta(e, e->links[signal].counted) : NAN;
}

static double least_counted_seconds(const struct evaluation *e) {
    double least = NAN; /* which fmin() passes over */
    for (int column = 0; column < (int)e->block.n_columns; column++)
        least = fmin(least, counted_seconds(e, column));
    return least;
}

/* A group that never got a slice leaves its totals unchanged, which does not mean zero events. */
static double count(const struct evaluation *e, int signal) {
    return counted_seconds(e, signal) == 0 && e->seconds > 0 ? NAN : delta(e, signal);
}

static void add_fraction(struct measure_sum *sum, double numerator, double denominator) {
    if (isnan(numerator) || isnan(denominator))
        return;
    sum->numerator += numerator;
    sum->denominator += denominator;
}

static void add_rate(const struct evaluation *e, struct measure_sum *sum, double amount) {
    double rate = amount / (e->query->level == LEVEL_CGROUP ? e->elapsed : e->seconds);
    if (!isfinite(rate))
        return;
    sum->numerator += rate;
    sum->denominator = 1;
}

static void add_measure(const struct evaluation *e, const struct measure *measure,
                        struct measure_sum *sum) {
    double signal = count(e, sum->signal), other = count(e, sum->other);
    switch (measure->kind) {
    case MEASURE_CPU_TIME:
        return add_rate(e, sum, e->seconds);
    case MEASURE_COVERAGE:
        return add_fraction(
            sum, measure->signal ? counted_seconds(e, sum->signal) : least_counted_seconds(e),
            e->seconds);
    case MEASURE_HOST_RATE:
        if (has_series(e, sum->signal) && isnan(delta(e, sum->signal)))
            sum->numerator = NAN;
        return add_rate(e, sum, signal);
    case MEASURE_RATE:
        return add_rate(e, sum, signal);
    case MEASURE_RATIO:
        return add_fraction(sum, measure->scale * signal, other);
    case MEASURE_SHARE:
        return add_fraction(sum, measure->scale * signal, signal + other);
    }
}

static void add_row(struct evaluation *e, const struct baseline *before, size_t row) {
    e->row = row;
    e->then = find_saved_row(before, e->query->level, &e->block, row);
    e->seconds =
        increase(block_value(&e->block, row, e->seconds_column), e->then ? e->then->seconds : NAN);
    for (size_t i = 0; i < e->query->n_measures; i++)
        add_measure(e, &e->query->measures[i], &e->sums[i]);
}

/* Divides the sums, and clears them for the next rows. */
static void finish_sums(struct evaluation *e, double *values) {
    for (size_t i = 0; i < e->query->n_measures; i++) {
        struct measure_sum *sum = &e->sums[i];
        double factor = e->query->measures[i].is_percentage ? 100 : 1;
        double value = factor * sum->numerator / sum->denominator;
        values[i] = isfinite(value) ? value : NAN;
        sum->numerator = sum->denominator = 0;
    }
}

static void find_columns(struct evaluation *e, const struct baseline *before) {
    enum level level = e->query->level;
    e->seconds_column = level_seconds_column(&e->block, level);
    for (int i = 0; i < (int)e->block.n_columns; i++)
        e->links[i].saved = find_saved_column(&before->levels[level], column_key(&e->block, i));
    for (size_t i = 0; i < e->query->n_measures; i++) {
        e->sums[i].signal = signal_column(&e->block, level, e->query->measures[i].signal);
        e->sums[i].other = signal_column(&e->block, level, e->query->measures[i].other);
    }
}

/* A row, and the labels that say which sum it is part of. */
struct sum_member {
    const char *microarch, *name;
    size_t row;
};

static int compare_members(const void *a, const void *b) {
    const struct sum_member *x = a, *y = b;
    return strcmp(x->microarch, y->microarch) ?: strcmp(x->name, y->name);
}

/* The block's rows, with those of one sum adjacent. */
static struct sum_member *list_members(const struct metric_block *block, const char *by) {
    struct sum_member *members = calloc(block->n_rows + 1, sizeof(*members));
    for (size_t row = 0; members && row < block->n_rows; row++)
        members[row] = (struct sum_member){block_label(block, row, "microarch"),
                                           by ? block_label(block, row, by) : "", row};
    if (members)
        qsort(members, block->n_rows, sizeof(*members), compare_members);
    return members;
}

struct rates *rates_evaluate(const struct baseline *before, const struct metrics *after,
                             const struct rates_query *query) {
    struct metric_block block = level_block(after, query->level);
    size_t n = block.n_rows,
           row_size = sizeof(struct rates_row) + query->n_measures * sizeof(double);
    _cleanup_free_ struct sum_member *members = list_members(&block, query->by);
    _cleanup_free_ struct column_links *links = calloc(block.n_columns + 1, sizeof(*links));
    _cleanup_free_ struct measure_sum *sums = calloc(query->n_measures + 1, sizeof(*sums));
    _cleanup_free_ struct rates *rates = calloc(1, sizeof(*rates) + n * row_size);
    if (!members || !links || !sums || !rates)
        return NULL;
    rates->seconds = elapsed_seconds(before, after);
    struct evaluation e = {query, block, links, sums, rates->seconds};
    find_columns(&e, before);

    double *values = (double *)(rates->rows + n);
    for (size_t first = 0, next = 0; first < n; first = next, values += query->n_measures) {
        if (first == 0 || strcmp(members[first].microarch, members[first - 1].microarch) != 0)
            link_groups(&e, after, members[first].microarch);
        do
            add_row(&e, before, members[next++].row);
        while (next < n && query->by && compare_members(&members[first], &members[next]) == 0);
        finish_sums(&e, values);
        rates->rows[rates->n_rows++] =
            (struct rates_row){block_labels(&block, members[first].row), values};
    }
    return TAKE_PTR(rates);
}
