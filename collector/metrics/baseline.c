#include "collector/metrics/baseline.h"

#include "base/text.h"
#include "collector/metrics/key.h"

struct saved_column {
    uint64_t key;
    int index; /* in the table that it came from */
};

struct saved_level {
    struct saved_column *columns;
    char *rows;
    const struct saved_row **slots; /* a hash table by key, with linear probing */
    size_t n_columns, n_slots, row_size;
};

struct baseline {
    struct saved_level levels[LEVEL_COUNT];
};

uint64_t baseline_row_key(struct label_set labels, enum level level) {
    return key_add(key_of(label_set_get(labels, level_definitions[level].name)),
                   label_set_get(labels, level == LEVEL_CACHE ? "socket" : "microarch"));
}

static uint64_t column_key(const struct metric_block *block, int index) {
    struct metric_column column = block_column(block, index);
    return key_add(key_of(column.family.name), label_set_get(column.labels, "group"));
}

/* The slot that has the key, or else the empty one where it belongs. */
static const struct saved_row **find_slot(const struct saved_level *saved, uint64_t key) {
    size_t i = key_mix(key, 0) % saved->n_slots;
    while (saved->slots[i] && saved->slots[i]->key != key)
        i = (i + 1) % saved->n_slots;
    return &saved->slots[i];
}

static bool is_named(struct span name, const char *signal) {
    return signal && strlen(signal) == name.size && memcmp(signal, name.data, name.size) == 0;
}

static bool is_needed_for_cgroups(struct metric_column column, const struct measure *measures,
                                  size_t n) {
    struct span signal = {0};
    signal.data = level_family_stem(LEVEL_CGROUP, column.family.name, &signal.size);
    for (size_t i = 0; signal.data && i < n; i++)
        if (is_named(signal, measures[i].signal) || is_named(signal, measures[i].other))
            return true;
    return *label_set_get(column.labels, "group");
}

static void save_rows(struct saved_level *saved, const struct metric_block *block,
                      enum level level) {
    int seconds_column = level_seconds_column(block, level);
    for (size_t row = 0; row < block->n_rows; row++) {
        struct saved_row *copy = (struct saved_row *)(saved->rows + row * saved->row_size);
        copy->key = baseline_row_key(block_labels(block, row), level);
        copy->seconds = block_value(block, row, seconds_column);
        for (size_t i = 0; i < saved->n_columns; i++)
            copy->values[i] = block_value(block, row, saved->columns[i].index);
        *find_slot(saved, copy->key) = copy;
    }
}

static bool save_level(struct saved_level *saved, const struct metrics *m, enum level level,
                       const struct measure *measures, size_t n) {
    struct metric_block block = level_block(m, level);
    saved->columns = calloc(block.n_columns + 1, sizeof(*saved->columns));
    for (int i = 0; saved->columns && i < (int)block.n_columns; i++)
        if (level != LEVEL_CGROUP || is_needed_for_cgroups(block_column(&block, i), measures, n))
            saved->columns[saved->n_columns++] = (struct saved_column){column_key(&block, i), i};
    saved->row_size = sizeof(struct saved_row) + saved->n_columns * sizeof(double);
    saved->rows = calloc(block.n_rows + 1, saved->row_size);
    saved->n_slots = 2 * block.n_rows + 1;
    saved->slots = calloc(saved->n_slots, sizeof(const struct saved_row *));
    if (!saved->columns || !saved->rows || !saved->slots)
        return false;
    save_rows(saved, &block, level);
    return true;
}

struct baseline *baseline_new(const struct metrics *m, const struct measure *measures, size_t n) {
    _cleanup_(baseline_freep) struct baseline *baseline = calloc(1, sizeof(*baseline));
    for (enum level level = 0; baseline && level < LEVEL_COUNT; level++)
        if (!save_level(&baseline->levels[level], m, level, measures, n))
            return NULL;
    return TAKE_PTR(baseline);
}

void baseline_free(struct baseline *baseline) {
    for (enum level level = 0; baseline && level < LEVEL_COUNT; level++) {
        free(baseline->levels[level].columns);
        free(baseline->levels[level].rows);
        free(baseline->levels[level].slots);
    }
    free(baseline);
}

const struct saved_row *baseline_find_row(const struct baseline *baseline, enum level level,
                                          uint64_t key) {
    return *find_slot(&baseline->levels[level], key);
}

int baseline_find_column(const struct baseline *baseline, enum level level,
                         const struct metric_block *block, int column) {
    const struct saved_level *saved = &baseline->levels[level];
    uint64_t key = column_key(block, column);
    for (size_t i = 0; i < saved->n_columns; i++)
        if (saved->columns[i].key == key)
            return (int)i;
    return -ENOENT;
}

/* A cgroup has only CPU time, so the elapsed time is that of a CPU which was online throughout. */
double baseline_age(const struct baseline *baseline, const struct metrics *later) {
    double longest = NAN;
    for (enum level level = LEVEL_CPU; level < LEVEL_COUNT; level++) {
        struct metric_block block = level_block(later, level);
        int column = level_seconds_column(&block, level);
        for (size_t row = 0; row < block.n_rows; row++) {
            const struct saved_row *then = baseline_find_row(
                baseline, level, baseline_row_key(block_labels(&block, row), level));
            if (then)
                longest = fmax(longest,
                               counter_increase(block_value(&block, row, column), then->seconds));
        }
    }
    return longest;
}
