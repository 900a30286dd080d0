#include "cmd/verify/grade.h"

#include <assert.h>
#include <math.h>

/* A comparison is repeated, because a fault shows every time and a disturbance does not. */
#define COMPARISON_ATTEMPTS 3
/* Less than is asked of a signal alone: the collector shares the CPU, and the kernel takes up to
 * 50 ms a second from real-time tasks. */
#define COMPARISON_MIN_CPU_SHARE 0.8

/* How far two correct counts may differ. */
#define FIXED_TOLERANCE 0.05  /* those that the workload's code fixes */
#define MISS_TOLERANCE 0.1    /* those that depend on what the caches hold */
#define CYCLES_TOLERANCE 0.25 /* those that also follow the clock, DRAM and the SMT sibling */

struct grading {
    struct measure_context context;
    const struct workload *workload;
    struct graded_signal *signals;
    bool is_measured[SIGNAL_COUNT];
    struct measurement alone[SIGNAL_COUNT];
    bool to_compare[SIGNAL_COUNT];
};

static bool is_countable(const struct grading *g, int signal) {
    return signal < 0 || !*g->signals[signal].reason;
}

static bool applies(const struct grading *g, const struct expectation *e) {
    return is_countable(g, e->signal) &&
           (!e->needs_direct || g->signals[e->signal].fidelity == FIDELITY_DIRECT);
}

static bool is_in_range(const struct check *check) {
    return check->measured >= check->min && check->measured <= check->max;
}

/* The collector also finds an event implausible for never counting, which may be right where the
 * range starts at 0. */
static void set_unmeasured(struct check *check, const char *reason, bool is_implausible) {
    SET_TEXT(check->reason, reason);
    check->verdict = is_implausible && check->min > 0 ? VERDICT_FAIL : VERDICT_NOT_CHECKED;
}

static const struct measurement *measure_once(struct grading *g, int signal, double least) {
    if (!g->is_measured[signal])
        measure_alone(&g->context, signal, least, &g->alone[signal]);
    g->is_measured[signal] = true;
    return &g->alone[signal];
}

static void check_alone(struct grading *g, const struct expectation *e, struct check *check) {
    double operations = (double)g->context.job.operations;
    double least = e->per == PER_OPERATION ? e->min * operations : 0;
    const struct measurement *part = measure_once(g, e->signal, least);
    const struct measurement *whole = e->per >= 0 ? measure_once(g, e->per, 0) : part;
    double divisor = e->per == PER_OPERATION    ? operations
                     : e->per == PER_NANOSECOND ? part->nanoseconds
                                                : whole->count;

    if (isnan(part->count)) {
        set_unmeasured(check, part->reason.text, part->is_implausible);
    } else if (isnan(whole->count)) {
        set_unmeasured(check, whole->reason.text, false);
    } else if (divisor <= 0) {
        set_unmeasured(check, "the signal to divide it by read zero", false);
    } else {
        check->measured = part->count / divisor;
        check->verdict = is_in_range(check) ? VERDICT_PASS : VERDICT_FAIL;
    }
}

static bool is_worth_comparing(const struct config *config, const struct expectation *e) {
    /* Only the plan can tell which signals the profile `minimal` has. */
    bool may_be_planned = config->signals[e->signal] || config->minimal;
    /* A share of cycles that should be near 0 has no stable figure. */
    bool is_stable = e->min > 0 || e->per == PER_OPERATION;

    return may_be_planned && is_stable && signal_definitions[e->signal].scope == SCOPE_CPU;
}

/* `refusal` is why the workload cannot run, or NULL. */
static void add_check(struct grading *g, const struct expectation *e, const char *refusal) {
    struct graded_signal *signal = &g->signals[e->signal];
    const char *per = e->per == PER_OPERATION    ? g->workload->operation
                      : e->per == PER_NANOSECOND ? "nanosecond"
                                                 : signal_definitions[e->per].name;
    struct check check = {g->workload->name, per, .min = e->min, .max = e->max, .measured = NAN};

    if (refusal || !is_countable(g, e->per))
        set_unmeasured(&check, refusal ?: "the signal to divide it by cannot be counted", false);
    else
        check_alone(g, e, &check);
    assert(signal->n_checks < VERIFY_MAX_CHECKS);
    signal->checks[signal->n_checks++] = check;
    g->to_compare[e->signal] = g->workload->is_compared && check.verdict == VERDICT_PASS &&
                               is_worth_comparing(g->context.config, e);
}

static void set_comparison_range(struct check *c, const struct expectation *e) {
    double tolerance = e->per != PER_OPERATION ? CYCLES_TOLERANCE
                       : e->max < 1.1 * e->min ? FIXED_TOLERANCE
                                               : MISS_TOLERANCE;

    c->max = c->alone * (1 + tolerance);
    if (e->min > 0)
        c->min = c->alone * (1 - tolerance);
    else /* The event should not happen here, so what was counted alone is noise. */
        c->max += e->max / 4;
}

static struct check compare(const struct grading *g, const struct expectation *e,
                            const struct measurement *in_cgroup, double cpu_share) {
    double operations = (double)g->context.job.operations;
    struct check c = {g->workload->name, g->workload->operation,
                      .measured = in_cgroup->count / operations,
                      .alone = g->alone[e->signal].count / operations,
                      .coverage = isnan(in_cgroup->count) ? NAN : in_cgroup->coverage};

    set_comparison_range(&c, e);
    if (isnan(c.measured))
        set_unmeasured(&c, in_cgroup->reason.text, in_cgroup->is_implausible);
    else if (is_in_range(&c))
        c.verdict = VERDICT_PASS;
    else if (cpu_share >= COMPARISON_MIN_CPU_SHARE)
        c.verdict = VERDICT_FAIL;
    else
        snprintf(c.reason, sizeof(c.reason), MEASURE_CPU_TAKEN, g->context.job.cpu);
    return c;
}

/* The count alone may be the one that was disturbed. */
static void measure_alone_again(struct grading *g, int signal) {
    struct measurement again;

    measure_alone(&g->context, signal, 0, &again);
    if (!isnan(again.count))
        g->alone[signal] = again;
}

/* Adds the comparisons that agree or have no figure, or all if this is the last attempt. */
static void try_comparisons(struct grading *g, double pass_ns, bool is_last) {
    struct measurement in_cgroup[SIGNAL_COUNT];
    double cpu_share = measure_in_cgroup(&g->context, pass_ns, g->to_compare, in_cgroup);

    for (const struct expectation *e = g->workload->expectations; e->max > 0; e++) {
        struct graded_signal *signal = &g->signals[e->signal];

        if (!g->to_compare[e->signal])
            continue;
        struct check c = compare(g, e, &in_cgroup[e->signal], cpu_share);
        bool disagrees = isnan(c.measured) ? c.verdict == VERDICT_FAIL : !is_in_range(&c);
        if (disagrees && !is_last) {
            measure_alone_again(g, e->signal);
        } else {
            signal->comparisons[signal->n_comparisons++] = c;
            g->to_compare[e->signal] = false;
        }
    }
}

static void add_comparisons(struct grading *g) {
    for (int attempt = 1; attempt <= COMPARISON_ATTEMPTS; attempt++) {
        const struct measurement *any = NULL;

        for (int id = 0; id < SIGNAL_COUNT; id++)
            if (g->to_compare[id])
                any = &g->alone[id];
        if (any)
            try_comparisons(g, any->nanoseconds, attempt == COMPARISON_ATTEMPTS);
    }
}

/* Adds checks and comparisons to the signals that are `selected`. */
static void grade_workload(const struct measure_context *context, const struct workload *workload,
                           const struct environment *env, const bool selected[SIGNAL_COUNT],
                           struct graded_signal signals[SIGNAL_COUNT]) {
    struct grading g = {*context, workload, signals};
    struct runner *runner = context->runner;
    const struct expectation *e = workload->expectations;
    struct problem problem;

    while (e->max > 0 && !(selected[e->signal] && applies(&g, e)))
        e++;
    if (e->max == 0)
        return;
    const char *refusal = workload_make_job(workload, env, &g.context.job);
    bool has_job = !refusal;
    if (has_job && runner->prepare(runner, &g.context.job, &problem) < 0)
        refusal = problem.text;
    for (; e->max > 0; e++)
        if (selected[e->signal] && applies(&g, e))
            add_check(&g, e, refusal);
    add_comparisons(&g);
    if (has_job)
        runner->release(runner);
}

static void set_verdict(struct graded_signal *signal) {
    const char *reason = "no workload makes it count";

    for (const struct check *c = signal->checks; c < signal->checks + signal->n_checks; c++) {
        /* A dead counter would meet an upper bound too. */
        bool needs_counts = c->min > 0;

        if (needs_counts || c->verdict == VERDICT_FAIL)
            signal->verdict = MAX(signal->verdict, c->verdict);
        if (needs_counts && *c->reason)
            reason = c->reason;
    }
    /* Two counts that agree may be equally wrong, so a comparison can only fail a signal. */
    for (size_t i = 0; i < signal->n_comparisons; i++)
        if (signal->comparisons[i].verdict == VERDICT_FAIL)
            signal->verdict = VERDICT_FAIL;
    if (signal->verdict != VERDICT_NOT_CHECKED)
        return;
    if (!*signal->reason)
        SET_TEXT(signal->reason, reason);
    for (size_t i = 0; i < VERIFY_MAX_CHECKS; i++)
        signal->checks[i].verdict = signal->comparisons[i].verdict = VERDICT_NOT_CHECKED;
}

/* Under a hypervisor, a signal shows nothing until each of its events has counted. That may take
 * two workloads, as for L3 hits plus L3 misses, and the first of them is then graded too early. */
static bool was_graded_too_early(const struct graded_signal *signal) {
    bool failed_on_nothing = false;

    for (const struct check *c = signal->checks; c < signal->checks + signal->n_checks; c++) {
        if (failed_on_nothing && c->measured > 0)
            return true;
        failed_on_nothing |= c->verdict == VERDICT_FAIL && !(c->measured > 0);
    }
    return false;
}

void grade_signals(const struct measure_context *c, const struct environment *env,
                   struct graded_signal signals[SIGNAL_COUNT]) {
    bool selected[SIGNAL_COUNT];

    /* The first round grades every signal, and the second those that were graded too early. */
    for (int round = 0; round < 2; round++) {
        for (int id = 0; id < SIGNAL_COUNT; id++) {
            selected[id] = round == 0 || was_graded_too_early(&signals[id]);
            if (selected[id])
                signals[id].n_checks = signals[id].n_comparisons = 0;
        }
        for (size_t i = 0; i < n_workloads; i++)
            grade_workload(c, &workloads[i], env, selected, signals);
    }
    for (int id = 0; id < SIGNAL_COUNT; id++)
        set_verdict(&signals[id]);
}
