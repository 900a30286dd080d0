/* What the rig checks of every series: that it never falls, and how near it is to the truth. */
#include <stdio.h>
#include <string.h>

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

/* One series of a snapshot. */
struct point {
    enum {
        OF_CPU,
        OF_CGROUP,
        OF_SOCKET,
        OF_CACHE
    } kind;
    int number; /* the CPU, core type, socket or cache */
    const char *path, *name;
    bool is_total; /* of the signal `name`; otherwise seconds */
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
    size_t n_old = TAKE(rig->capacity, 4 * rig->capacity + 509);
    _cleanup_free_ struct rig_series *old = TAKE(rig->series, calloc(rig->capacity, sizeof(*old)));
    assert_non_null(rig->series);
    for (size_t i = 0; i < n_old; i++)
        if (old[i].key)
            *slot_for(rig, old[i].key) = old[i];
}

static struct rig_series *series_of(struct rig *rig, const struct point *p) {
    uint64_t key = ((uint64_t)p->number * 4 + p->kind) * 2 + p->is_total;
    key = random_next(&key);
    for (const char *c = p->path; *c; c++)
        key = key * 1099511628211ULL + (unsigned char)*c;
    for (const char *c = p->name; *c; c++)
        key = key * 1000003 + (unsigned char)*c;
    key = random_next(&key) | 1;
    if (2 * rig->n_series >= rig->capacity)
        grow(rig);
    struct rig_series *series = slot_for(rig, key);
    rig->n_series += !TAKE(series->key, key);
    return series;
}

static size_t visit_row(struct rig *rig, struct point p, const struct snapshot_value *values,
                        point_fn fn, double tolerance) {
    size_t n = fn(rig, &p, tolerance);
    for (size_t i = 0; i < rig->snapshot->n_signals; i++) {
        p.name = rig->snapshot->signals[i].name;
        for (int is_total = 0; is_total < 2; is_total++) {
            p.is_total = is_total;
            p.value = is_total ? values[i].total : values[i].counted_seconds;
            n += isnan(p.value) ? 0 : fn(rig, &p, tolerance);
        }
    }
    return n;
}

static size_t visit(struct rig *rig, point_fn fn, double tolerance) {
    const struct snapshot *s = rig->snapshot;
    size_t n = 0;
    for (const struct snapshot_cpu *c = s->cpus; c < s->cpus + s->n_cpus; c++) {
        struct point p = {OF_CPU, c->cpu, "", "enabled", .value = c->enabled_seconds};
        n += visit_row(rig, p, c->values, fn, tolerance);
    }
    for (const struct snapshot_cgroup *c = s->cgroups; c < s->cgroups + s->n_cgroups; c++) {
        struct point p = {OF_CGROUP, (int)c->core_type, c->labels.cgroup, "cpu",
                          .value = c->cpu_seconds};
        n += visit_row(rig, p, c->values, fn, tolerance);
    }
    for (const struct snapshot_unit *u = s->uncore; u < s->uncore + s->n_uncore; u++) {
        bool is_cache = u->scope == SCOPE_CACHE;
        struct point p = {is_cache ? OF_CACHE : OF_SOCKET, is_cache ? u->cache : u->socket, "",
                          "enabled", .value = u->enabled_seconds};
        n += visit_row(rig, p, u->values, fn, tolerance);
    }
    return n;
}

static void fail_at(const struct rig *rig, const struct point *p, const char *verb, double value,
                    const char *relation, double other) {
    static const char *const kinds[] = {"CPU", "core type", "socket", "cache"};
    fail_msg("%s: %s%s of %s %d %s %s %.10g, %s %.10g", rig->label, p->name,
             p->is_total ? "" : " seconds", kinds[p->kind], p->number, p->path, verb, value,
             relation, other);
}

static size_t check_rise(struct rig *rig, const struct point *p,
                         __attribute__((unused)) double tolerance) {
    struct rig_series *series = series_of(rig, p);
    if (!isfinite(p->value) || p->value < series->last)
        fail_at(rig, p, "is", p->value, "after", series->last);
    series->last = p->value;
    return 1;
}

void rig_accept(struct rig *rig, const struct snapshot *snapshot) {
    assert_non_null(snapshot);
    rig->snapshot = snapshot;
    visit(rig, check_rise, 0);
    for (size_t type = 0; type < snapshot->n_core_types; type++)
        for (size_t i = 0; i < snapshot->n_signals; i++)
            rig->statuses_seen |= 1U << snapshot->core_types[type].formulas[i].status;
}

/* NaN where the simulator has no opinion. */
static double truth_of(struct rig *rig, const struct point *p) {
    int signal = signal_find(p->name);
    if (p->kind == OF_CGROUP && strcmp(p->name, "cpu") == 0)
        return sim_true_cgroup_seconds(rig->sim, p->path, p->number);
    if (!p->is_total || signal < 0)
        return NAN;
    switch (p->kind) {
    case OF_CPU:
        return sim_true_cpu(rig->sim, p->number, signal);
    case OF_CGROUP:
        return sim_true_cgroup(rig->sim, p->path, p->number, signal);
    case OF_SOCKET:
        return sim_true_socket(rig->sim, p->number, signal);
    default:
        return sim_true_cache(rig->sim, p->number, signal);
    }
}

static size_t mark(struct rig *rig, const struct point *p,
                   __attribute__((unused)) double tolerance) {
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
    double gained = p->value - series->value_at_mark, slack = 1e-3;
    if (p->is_total)
        slack = ROUNDING_SLACK + IDLE_SLACK * sim_true_cpu(rig->sim, SIM_ALL, signal_find(p->name));
    /* Counters hold whole numbers and the truth does not, so a rare event may cross a switch. */
    if (p->is_total && p->kind == OF_CGROUP)
        slack += MIN(sqrt(truth), RARE_EVENT_SLACK);
    /* The fallback gives "/" what is left, and so the errors of all the others. */
    if (p->is_total && strcmp(p->path, "/") == 0 && strcmp(rig->snapshot->cgroup_mode, "perf") == 0)
        slack += tolerance / 2 * sim_true_cpu(rig->sim, SIM_ALL, signal_find(p->name));
    if (fabs(gained - truth) > tolerance * truth + slack)
        fail_at(rig, p, "gained", gained, "but the truth is", truth);
    return p->is_total;
}

size_t rig_assert_truth(struct rig *rig, double tolerance) {
    size_t n = visit(rig, compare, tolerance);
    assert_true(n > 0);
    return n;
}

static double or_zero(double value) {
    return isnan(value) ? 0 : value;
}

static void assert_sum_is_true(const struct rig *rig, size_t index) {
    const struct snapshot *s = rig->snapshot;
    int signal = signal_find(s->signals[index].name);
    double sum = 0, truth = 0;
    for (const struct snapshot_cgroup *c = s->cgroups; c < s->cgroups + s->n_cgroups; c++)
        sum += c->values[index].total; /* NaN while one has not been observed, and no verdict */
    for (const struct snapshot_cpu *c = s->cpus; signal >= 0 && c < s->cpus + s->n_cpus; c++)
        truth += isnan(c->values[index].total) ? 0 : sim_true_cpu(rig->sim, c->cpu, signal);
    if (signal >= 0 && fabs(sum - truth) > SUM_TOLERANCE * truth + (double)s->n_cgroups)
        fail_msg("%s: %s adds up to %.0f over cgroups, but the truth is %.0f", rig->label,
                 s->signals[index].name, sum, truth);
}

void rig_assert_balance(const struct rig *rig, double tolerance) {
    const struct snapshot *s = rig->snapshot;
    assert_true(s->n_cgroups > 0);
    for (size_t i = 0; i < s->n_signals; i++)
        assert_sum_is_true(rig, i);
    for (size_t type = 0; type < s->n_core_types; type++) {
        for (size_t i = 0; i < s->n_signals; i++) {
            double cpus = 0, cgroups = 0;
            for (const struct snapshot_cpu *c = s->cpus; c < s->cpus + s->n_cpus; c++)
                cpus += c->core_type == type ? or_zero(c->values[i].total) : 0;
            for (const struct snapshot_cgroup *c = s->cgroups; c < s->cgroups + s->n_cgroups; c++)
                cgroups += c->core_type == type ? or_zero(c->values[i].total) : 0;
            /* Each series is rounded down. */
            if (fabs(cpus - cgroups) > tolerance * cpus + (double)(s->n_cpus + s->n_cgroups))
                fail_msg("%s: %s adds up to %.0f over CPUs and %.0f over cgroups", rig->label,
                         s->signals[i].name, cpus, cgroups);
        }
    }
}
