#include "collector/metrics/levels.h"

#include <math.h>

#include "collector/metrics/signal_reports.h"

#define NAME_SIZE 128
#define ENABLED(level)                                                                             \
    { "memstall_" level "_enabled_seconds_total", METRIC_COUNTER, "Time covered by samples." }

const struct level_definition level_definitions[LEVEL_COUNT] = {
    [LEVEL_CGROUP] = {"cgroup",
                      SCOPE_CPU,
                      {"memstall_cgroup_cpu_seconds_total", METRIC_COUNTER,
                       "Time on a CPU, never idle time."}},
    [LEVEL_CPU] = {"cpu", SCOPE_CPU, ENABLED("cpu")},
    [LEVEL_SOCKET] = {"socket", SCOPE_SOCKET, ENABLED("socket")},
    [LEVEL_CACHE] = {"cache", SCOPE_CACHE, ENABLED("cache")},
};

const enum level level_of_scope[SCOPE_COUNT] = {
    [SCOPE_CPU] = LEVEL_CPU, [SCOPE_SOCKET] = LEVEL_SOCKET, [SCOPE_CACHE] = LEVEL_CACHE};

static const char *family_name(char name[NAME_SIZE], enum level level, const char *what) {
    snprintf(name, NAME_SIZE, "memstall_%s_%s_total", level_definitions[level].name, what);
    return name;
}

const char *level_family_stem(enum level level, const char *family, size_t *length) {
    const char *name = level_definitions[level].name, *suffix = strrchr(family, '_');
    size_t before = strlen("memstall_"), n = strlen(name);
    if (strncmp(family, "memstall_", before) != 0 || strncmp(family + before, name, n) != 0)
        return NULL;
    const char *stem = family + before + n + 1;
    if (stem[-1] != '_' || suffix <= stem || strcmp(suffix, "_total") != 0)
        return NULL;
    *length = (size_t)(suffix - stem);
    return stem;
}

void level_begin(struct metrics *m, enum level level, const struct level_signal *signals,
                 size_t n) {
    char name[NAME_SIZE];
    metrics_begin_block(m);
    for (size_t i = 0; i < n; i++) {
        family_name(name, level, signals[i].name);
        metrics_add_column(m, &(struct metric_family){name, METRIC_COUNTER, signals[i].help}, NULL);
    }
    metrics_add_column(m, &level_definitions[level].seconds, NULL);
    const struct metric_family counted = {family_name(name, level, "counted_seconds"),
                                          METRIC_COUNTER,
                                          "Time in which the group of signals really counted."};
    for (size_t i = 0; i < n; i++)
        if (signals[i].leads_group)
            metrics_add_column(m, &counted, LABELS({"group", signals[i].name}));
}

void level_set_row(struct metrics *m, const struct level_signal *signals, size_t n, double seconds,
                   const struct count *counts) {
    metrics_set(m, n, seconds);
    for (size_t i = 0, counted_column = n + 1; i < n; i++) {
        metrics_set(m, i, counts[i].total);
        if (signals[i].leads_group)
            metrics_set(m, counted_column++, counts[i].counted_seconds);
    }
}

struct metric_block level_block(const struct metrics *m, enum level level) {
    return metrics_find_block(m, level_definitions[level].seconds.name);
}

int level_total_column(const struct metric_block *block, enum level level, const char *signal) {
    char name[NAME_SIZE];
    return block_find_column(block, family_name(name, level, signal), NULL);
}

int level_seconds_column(const struct metric_block *block, enum level level) {
    return block_find_column(block, level_definitions[level].seconds.name, NULL);
}

int level_counted_column(const struct metric_block *block, enum level level, const char *group) {
    char name[NAME_SIZE];
    return block_find_column(block, family_name(name, level, "counted_seconds"),
                             &(struct label){"group", group});
}

int level_find_row(const struct metrics *m, enum level level, const char *name, const char *value) {
    struct metric_block block = level_block(m, level);
    for (size_t row = 0; row < block.n_rows; row++)
        if (strcmp(block_label(&block, row, name), value) == 0)
            return (int)row;
    return -ENOENT;
}

double level_seconds(const struct metrics *m, enum level level, int row) {
    struct metric_block block = level_block(m, level);
    return row < 0 ? NAN : block_value(&block, row, level_seconds_column(&block, level));
}

struct count level_count(const struct metrics *m, enum level level, int row, const char *signal) {
    struct metric_block block = level_block(m, level);
    struct signal_report report;
    if (row < 0 || !signal_report_find(m, signal, block_label(&block, row, "microarch"), &report))
        return (struct count){NAN, NAN};
    return (struct count){
        block_value(&block, row, level_total_column(&block, level, signal)),
        block_value(&block, row, level_counted_column(&block, level, report.group)),
    };
}
