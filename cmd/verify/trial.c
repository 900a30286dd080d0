#include "cmd/verify/trial.h"

#include <assert.h>
#include <math.h>

#include "cmd/verify/comparison.h"

/* Until its checks are in, a signal has a reason only if the host cannot count it. */
static bool is_countable(const struct graded_core *core, int signal) {
    return signal < 0 || !*core->signals[signal].reason;
}

static bool is_graded(const struct trial *t, int signal) {
    return t->is_selected[signal] && is_countable(t->core, signal);
}

static const struct measurement *measure(struct trial *t, int signal, double least) {
    if (!t->is_measured[signal])
        meter_measure(t->meter, &t->job, t->core->microarch, signal, least,
                      &t->measurements[signal]);
    t->is_measured[signal] = true;
    return &t->measurements[signal];
}

static void grade(struct trial *t, struct check *check) {
    const struct expectation *e = check->expected;

    if (t->obstacle || !is_countable(t->core, e->per)) {
        SET_TEXT(check->reason, t->obstacle ?: "the signal to divide it by cannot be counted");
        return;
    }
    double least = e->per == PER_OPERATION ? e->min * (double)t->job.operations : 0;
    const struct measurement *part = measure(t, e->signal, least);
    const struct measurement *whole = e->per >= 0 ? measure(t, e->per, 0) : part;
    if (isnan(part->count) || isnan(whole->count)) {
        SET_TEXT(check->reason, isnan(part->count) ? part->reason : whole->reason);
        /* The sampler also distrusts an event for staying silent, as here it perhaps should. */
        check->verdict = part->implausible && e->min > 0 ? VERDICT_FAIL : VERDICT_NOT_CHECKED;
        return;
    }

    double divisor = e->per == PER_OPERATION    ? (double)t->job.operations
                     : e->per == PER_NANOSECOND ? part->nanoseconds
                                                : whole->count;
    if (divisor <= 0) {
        SET_TEXT(check->reason, "the signal to divide it by read zero");
        return;
    }
    check->measured = part->count / divisor;
    check->verdict =
        check->measured >= e->min && check->measured <= e->max ? VERDICT_PASS : VERDICT_FAIL;
}

static size_t count_expectations(const struct workload *workload) {
    size_t n = 0;

    while (n < WORKLOAD_MAX_CHECKS && workload->expectations[n].max > 0)
        n++;
    return n;
}

void trial_run(struct trial *t, const struct setting *setting) {
    const struct expectation *expectations = t->workload->expectations;
    struct runner *runner = t->meter->runner;
    size_t n = count_expectations(t->workload);
    struct problem problem;
    bool wanted = false;

    for (size_t i = 0; i < n; i++)
        wanted = wanted || is_graded(t, expectations[i].signal);
    if (!wanted)
        return;

    t->job =
        (struct job){.cpu = setting->cpu, .other_cpu = setting->other_cpu, .node = -1, .chains = 1};
    t->obstacle = t->workload->fit(setting, &t->job);
    bool prepared = !t->obstacle;
    if (prepared && runner->prepare(runner, &t->job, &problem) < 0)
        t->obstacle = problem.text;

    for (size_t i = 0; i < n; i++) {
        struct graded_signal *signal = &t->core->signals[expectations[i].signal];

        if (!is_graded(t, expectations[i].signal))
            continue;
        assert(signal->n_checks < VERIFY_MAX_CHECKS);
        struct check *check = &signal->checks[signal->n_checks++];
        *check = (struct check){t->workload, &expectations[i], VERDICT_NOT_CHECKED, NAN};
        grade(t, check);
    }
    if (!t->obstacle && t->workload->is_compared)
        comparison_run(t);
    t->obstacle = NULL;
    if (prepared)
        runner->release(runner);
}
