/* What the rig checks of every series: that it never falls, and how near it is to the truth. */
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/random.h"
#include "tests/support/rig.h"
#include "tests/support/unit.h"

/* An idle CPU does a millionth of a busy one's work, and reports it late. */
#define IDLE_SLACK 1e-5
#define ROUNDING_SLACK 2
#define RARE_EVENT_SLACK 100
#define SUM_TOLERANCE 0.05

struct rig_series {
    uint64_t key; /* 0 for a free slot */
    double last, value_at_mark, truth_at_mark;
};

/* One series of a level. */
struct point {
    enum level level;
    const char *id; /* the cgroup's path, or the number of the CPU, socket or cache */
    const char *microarch;
    const char *family;
    int signal; /* whose total it is; negative for a custom one, and for seconds */
    bool is_row_seconds;
    uint64_t key;
    double value;
};

typedef size_t (*point_fn)(struct rig *rig, const struct point *point, double tolerance);

static struct rig_series *slot_for(const struct rig *rig, uint64_t key) {
    size_t at = key % rig->capacity;
    while (rig->series[at].key && rig->series[at].key != key)
        at = (at + 1) % rig->capacity;
    return &rig->series[at];
}

static void grow(struct rig *rig) {
    size_t n_old = rig->capacity;
    _cleanup_free_ struct rig_series *old = rig->series;
    rig->capacity = 4 * n_old + 509;
    rig->series = calloc(rig->capacity, sizeof(*old));
    assert_non_null(rig->series);
    for (size_t i = 0; i < n_old; i++)
        if (old[i].key)
            *slot_for(rig, old[i].key) = old[i];
}

static struct rig_series *series_of(struct rig *rig, const struct point *p) {
    uint64_t seed = p->key, key = random_next(&seed) | 1;
    if (2 * rig->n_series >= rig->capacity)
        grow(rig);
    struct rig_series *series = slot_for(rig, key);
    rig->n_series += !series->key;
    series->key = key;
    return series;
}

static struct point describe_column(const struct metric_block *block, enum level level, size_t i) {
    struct metric_column column = block_column(block, i);
    const char *family = column.family.name, *name = strchr(family + strlen("memstall_"), '_') + 1;
    char signal[128];
    snprintf(signal, sizeof(signal), "%.*s", (int)(strlen(name) - strlen("_total")), name);
    return (struct point){
        .level = level,
        .family = family,
        .signal = signal_find(signal),
        .is_row_seconds = strcmp(family, level_definitions[level].seconds.name) == 0,
        .key = hash_string(hash_string(HASH_START, family), label_set_get(column.labels, "group")),
    };
}

static size_t visit_level(struct rig *rig, enum level level, point_fn fn, double tolerance) {
    struct metric_block block = level_block(rig->metrics, level);
    _cleanup_free_ struct point *columns = calloc(block.n_columns + 1, sizeof(*columns));
    assert_non_null(columns);
    for (size_t i = 0; i < block.n_columns; i++)
        columns[i] = describe_column(&block, level, i);
    size_t n = 0;
    for (size_t row = 0; row < block.n_rows; row++) {
        const char *id = block_label(&block, row, level_definitions[level].name);
        const char *microarch = block_label(&block, row, "microarch");
        uint64_t row_key = hash_string(hash_string(HASH_START, id), microarch);
        row_key = random_next(&row_key);
        for (size_t i = 0; i < block.n_columns; i++) {
            struct point p = columns[i];
            p.id = id;
            p.microarch = microarch;
            p.key += row_key;
            p.value = block_value(&block, row, (int)i);
            n += isnan(p.value) && !p.is_row_seconds ? 0 : fn(rig, &p, tolerance);
        }
    }
    return n;
}

static size_t visit(struct rig *rig, point_fn fn, double tolerance) {
    size_t n = 0;
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        n += visit_level(rig, level, fn, tolerance);
    return n;
}

static void fail_at(const struct rig *rig, const struct point *p, const char *verb, double value,
                    const char *relation, double other) {
    fail_msg("%s: %s of %s %s %s %.10g, %s %.10g", rig->label, p->family, p->id, p->microarch, verb,
             value, relation, other);
}

static size_t check_rise(struct rig *rig, const struct point *p, UNUSED double tolerance) {
    struct rig_series *series = series_of(rig, p);
    if (!isfinite(p->value) || p->value < series->last)
        fail_at(rig, p, "is", p->value, "after", series->last);
    series->last = p->value;
    return 1;
}

void rig_check_table(struct rig *rig) {
    visit(rig, check_rise, 0);
    struct metric_block statuses = metrics_find_block(rig->metrics, "memstall_signal_status");
    for (size_t row = 0; row < statuses.n_rows; row++) {
        const char *name = block_label(&statuses, row, "status");
        for (enum signal_status status = 0; status < STATUS_COUNT; status++)
            if (strcmp(name, signal_status_name(status)) == 0)
                rig->statuses_seen |= 1U << status;
    }
}

/* Core types that the catalog does not name are at most two, and the reports begin with the first.
 */
static int core_type_of(const struct rig *rig, const char *microarch) {
    for (int cpu = 0; cpu < sim_cpu_count(rig->sim); cpu++)
        if (strcmp(sim_place(rig->sim, cpu)->microarch, microarch) == 0)
            return sim_place(rig->sim, cpu)->core_type;
    return strcmp(microarch, metrics_label(rig->metrics, "memstall_signal_info", "microarch")) != 0;
}

/* NaN where the simulator has no opinion. */
static double truth_of(struct rig *rig, const struct point *p) {
    if (p->level == LEVEL_CGROUP && p->is_row_seconds)
        return sim_true_cgroup_seconds(rig->sim, p->id, core_type_of(rig, p->microarch));
    if (p->signal < 0)
        return NAN;
    int number = (int)strtol(p->id, NULL, 10);
    switch (p->level) {
    case LEVEL_CPU:
        return sim_true_cpu(rig->sim, number, p->signal);
    case LEVEL_CGROUP:
        return sim_true_cgroup(rig->sim, p->id, core_type_of(rig, p->microarch), p->signal);
    case LEVEL_SOCKET:
        return sim_true_socket(rig->sim, number, p->signal);
    default:
        return sim_true_cache(rig->sim, number, p->signal);
    }
}

static size_t mark(struct rig *rig, const struct point *p, UNUSED double tolerance) {
    struct rig_series *series = series_of(rig, p);
    series->value_at_mark = p->value;
    series->truth_at_mark = truth_of(rig, p);
    return 1;
}

void rig_mark(struct rig *rig) {
    visit(rig, mark, 0);
}

static size_t compare(struct rig *rig, const struct point *p, double tolerance) {
    const struct rig_series *series = series_of(rig, p);
    double truth = truth_of(rig, p) - series->truth_at_mark;
    if (isnan(truth))
        return 0;
    bool is_total = p->signal >= 0;
    double gained = p->value - series->value_at_mark, slack = 1e-3;
    if (is_total)
        slack = ROUNDING_SLACK + IDLE_SLACK * sim_true_cpu(rig->sim, SIM_ALL, p->signal);
    /* Counters hold whole numbers and the truth does not, so a rare event may cross a switch. */
    if (is_total && p->level == LEVEL_CGROUP)
        slack += MIN(sqrt(truth), RARE_EVENT_SLACK);
    /* With cgroup events "/" gets what is left, and so the errors of all the others. */
    if (is_total && strcmp(p->id, "/") == 0 && strcmp(rig_mode(rig), "perf") == 0)
        slack += tolerance / 2 * sim_true_cpu(rig->sim, SIM_ALL, p->signal);
    if (fabs(gained - truth) > tolerance * truth + slack)
        fail_at(rig, p, "gained", gained, "but the truth is", truth);
    return is_total;
}

size_t rig_assert_truth(struct rig *rig, double tolerance) {
    size_t n = visit(rig, compare, tolerance);
    assert_true(n > 0);
    return n;
}

static void assert_sum_is_true(const struct rig *rig, const char *name) {
    struct metric_block cgroups = level_block(rig->metrics, LEVEL_CGROUP);
    int signal = signal_find(name), column = level_total_column(&cgroups, LEVEL_CGROUP, name);
    double sum = 0, truth = 0;
    for (size_t row = 0; row < cgroups.n_rows; row++)
        sum += block_value(&cgroups, row, column); /* NaN while one is unmeasured: no verdict */
    for (int cpu = 0; signal >= 0 && cpu < sim_cpu_count(rig->sim); cpu++)
        truth += isnan(rig_cpu(rig, cpu, name).total) ? 0 : sim_true_cpu(rig->sim, cpu, signal);
    if (signal >= 0 && fabs(sum - truth) > SUM_TOLERANCE * truth + (double)cgroups.n_rows)
        fail_msg("%s: %s adds up to %.0f over cgroups, but the truth is %.0f", rig->label, name,
                 sum, truth);
}

static double sum_of(const struct rig *rig, enum level level, const struct signal_report *report) {
    struct metric_block block = level_block(rig->metrics, level);
    int column = level_total_column(&block, level, report->signal);
    double sum = 0;
    for (size_t row = 0; row < block.n_rows; row++)
        if (strcmp(block_label(&block, row, "microarch"), report->microarch) == 0)
            sum += fmax(block_value(&block, row, column), 0);
    return sum;
}

void rig_assert_balance(const struct rig *rig, double tolerance) {
    assert_true(rig_rows(rig, LEVEL_CGROUP) > 0);
    /* Each series is rounded down. */
    double rounding = (double)(rig_rows(rig, LEVEL_CPU) + rig_rows(rig, LEVEL_CGROUP));
    for (size_t i = 0; i < signal_report_count(rig->metrics); i++) {
        struct signal_report report = signal_report_at(rig->metrics, i);
        double cpus = sum_of(rig, LEVEL_CPU, &report), cgroups = sum_of(rig, LEVEL_CGROUP, &report);
        assert_sum_is_true(rig, report.signal);
        if (fabs(cpus - cgroups) > tolerance * cpus + rounding)
            fail_msg("%s: %s adds up to %.0f over CPUs and %.0f over cgroups", rig->label,
                     report.signal, cpus, cgroups);
    }
}
