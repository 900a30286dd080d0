#include "cmd/verify/comparison.h"

#include <math.h>

#include "cmd/verify/planned.h"

/* A fault shows every time, and a disturbance does not. */
#define ATTEMPTS 3
/* Less than is asked of a signal alone: the sampler shares the CPU, and the kernel takes up to
 * 50 ms a second from real-time tasks. */
#define MIN_OWN_SHARE 0.8

/* How far two honest runs may differ. */
#define FIXED_TOLERANCE 0.05 /* counts that the workload's code fixes */
#define MISS_TOLERANCE 0.1   /* counts that depend on what the caches hold */
#define CYCLES_TOLERANCE                                                                           \
    0.25 /* those that also follow the clock, DRAM's load and the SMT sibling */

static double tolerance_of(const struct expectation *e) {
    if (e->per != PER_OPERATION)
        return CYCLES_TOLERANCE;
    return e->max < 1.1 * e->min ? FIXED_TOLERANCE : MISS_TOLERANCE;
}

/* The signal's check in this trial, if it passed and is worth a comparison. Its latest check is
 * the only one that can be. A share of cycles that should be near 0 has no stable figure. */
static const struct expectation *find_passed(const struct trial *t, int id) {
    const struct graded_signal *signal = &t->core->signals[id];

    if (!t->is_selected[id] || signal->n_checks == 0 || signal_definitions[id].scope != SCOPE_CPU)
        return NULL;
    const struct check *check = &signal->checks[signal->n_checks - 1];
    const struct expectation *e = check->expected;
    if (check->workload != t->workload || check->verdict != VERDICT_PASS)
        return NULL;
    return e->min > 0 || e->per == PER_OPERATION ? e : NULL;
}

static void set_range(struct comparison *c, const struct expectation *e) {
    if (e->min > 0) {
        c->min = c->alone * (1 - tolerance_of(e));
        c->max = c->alone * (1 + tolerance_of(e));
    } else {
        /* The event should not happen here, so what was counted alone is noise. */
        c->max = c->alone * (1 + tolerance_of(e)) + e->max / 4;
    }
}

static struct comparison compare(const struct trial *t, int id,
                                 const struct planned_counts *planned) {
    const struct measurement *result = &planned->counts[id];
    double operations = (double)t->job.operations;
    struct comparison c = {.workload = t->workload,
                           .alone = t->measurements[id].count / operations,
                           .measured = result->count / operations,
                           .coverage = isnan(result->count) ? NAN : result->coverage};

    set_range(&c, find_passed(t, id));
    if (isnan(c.measured)) {
        SET_TEXT(c.reason, result->reason);
        c.verdict = result->implausible && c.min > 0 ? VERDICT_FAIL : VERDICT_NOT_CHECKED;
    } else if (c.measured >= c.min && c.measured <= c.max) {
        c.verdict = VERDICT_PASS;
    } else if (planned->own_share >= MIN_OWN_SHARE) {
        c.verdict = VERDICT_FAIL;
    } else {
        snprintf(c.reason, sizeof(c.reason), METER_CPU_TAKEN, t->job.cpu);
    }
    return c;
}

static bool disagrees(const struct comparison *c) {
    return c->verdict == VERDICT_FAIL || (c->verdict != VERDICT_PASS && !isnan(c->measured));
}

/* The figure alone may be the one that was disturbed. */
static void measure_alone_again(struct trial *t, int id) {
    struct measurement again;

    meter_measure(t->meter, &t->job, t->core->microarch, id, 0, &again);
    if (!isnan(again.count))
        t->measurements[id] = again;
}

/* Concludes the signals that agree, or all if this `is_last`. Says whether any is left. */
static bool attempt(struct trial *t, struct planned_counts *planned, bool is_last) {
    bool any_left = false;

    planned_measure(t->meter, &t->job, t->core->microarch, planned);
    for (int id = 0; id < SIGNAL_COUNT; id++) {
        struct graded_signal *signal = &t->core->signals[id];

        if (!planned->is_wanted[id])
            continue;
        struct comparison c = compare(t, id, planned);
        if (disagrees(&c) && !is_last) {
            measure_alone_again(t, id);
            any_left = true;
        } else {
            signal->comparisons[signal->n_comparisons++] = c;
            planned->is_wanted[id] = false;
        }
    }
    return any_left;
}

void comparison_run(struct trial *t) {
    const struct config *config = t->meter->base;
    struct planned_counts planned = {0};
    bool any_left = false;

    for (int id = 0; id < SIGNAL_COUNT; id++) {
        /* Only the plan can tell which signals the profile `minimal` has. */
        planned.is_wanted[id] = (config->signals[id] || config->minimal) && find_passed(t, id);
        if (planned.is_wanted[id]) {
            planned.run_ns = t->measurements[id].nanoseconds;
            any_left = true;
        }
    }
    for (int i = 1; i <= ATTEMPTS && any_left; i++)
        any_left = attempt(t, &planned, i == ATTEMPTS);
}
