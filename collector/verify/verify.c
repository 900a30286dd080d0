#include "collector/verify/verify.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "collector/verify/meter.h"

#define SET_TEXT(array, text) snprintf(array, sizeof(array), "%s", text)

/* One workload on one kind of core. */
struct trial {
    struct meter *meter;
    struct graded_core *core;
    size_t core_type;
    const struct workload *workload;
    struct job job;
    const char *obstacle; /* why it cannot run, or NULL */
    bool is_measured[SIGNAL_COUNT];
    struct measurement measurements[SIGNAL_COUNT];
};

/* Until its checks are in, a signal has a reason only if the host cannot count it. */
static bool is_countable(const struct graded_core *core, int signal) {
    return signal < 0 || !*core->signals[signal].reason;
}

static const struct measurement *measure(struct trial *t, int signal, double least) {
    if (!t->is_measured[signal])
        meter_measure(t->meter, &t->job, t->core_type, signal, least, &t->measurements[signal]);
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
        check->verdict = part->implausible ? VERDICT_FAIL : VERDICT_NOT_CHECKED;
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

static void run_trial(struct trial *t, const struct setting *setting) {
    const struct expectation *expectations = t->workload->expectations;
    struct runner *runner = t->meter->runner;
    size_t n = count_expectations(t->workload);
    struct problem problem;
    bool wanted = false;

    for (size_t i = 0; i < n; i++)
        wanted = wanted || is_countable(t->core, expectations[i].signal);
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

        if (!is_countable(t->core, expectations[i].signal))
            continue;
        assert(signal->n_checks < VERIFY_MAX_CHECKS);
        struct check *check = &signal->checks[signal->n_checks++];
        *check = (struct check){t->workload, &expectations[i], VERDICT_NOT_CHECKED, NAN};
        grade(t, check);
    }
    t->obstacle = NULL;
    if (prepared)
        runner->release(runner);
}

static void conclude(struct graded_signal *signal) {
    const char *reason = "no workload makes it count";

    for (size_t i = 0; i < signal->n_checks; i++) {
        const struct check *check = &signal->checks[i];
        /* A dead counter would meet an upper bound too. */
        bool vouches = check->expected->min > 0;

        if (vouches || check->verdict == VERDICT_FAIL)
            signal->verdict = MAX(signal->verdict, check->verdict);
        if (vouches && *check->reason)
            reason = check->reason;
    }
    if (signal->verdict != VERDICT_NOT_CHECKED)
        return;
    if (!*signal->reason)
        SET_TEXT(signal->reason, reason);
    for (size_t i = 0; i < signal->n_checks; i++)
        signal->checks[i].verdict = VERDICT_NOT_CHECKED;
}

/* The last one, since the first CPUs tend to take the interrupts. */
static int choose_cpu(const struct snapshot *s, size_t core_type, const struct cpuset *allowed) {
    int cpu = -1;

    for (size_t i = 0; i < s->n_cpus; i++)
        if (s->cpus[i].core_type == core_type && cpuset_has(allowed, s->cpus[i].cpu))
            cpu = s->cpus[i].cpu;
    return cpu;
}

static void describe_core(const struct snapshot *s, size_t core_type, struct graded_core *core) {
    SET_TEXT(core->microarch, s->core_types[core_type].microarch);
    for (int id = 0; id < SIGNAL_COUNT; id++) {
        const struct snapshot_source *source =
            &s->core_types[core_type].sources[meter_find_signal(s, id)];
        struct graded_signal *signal = &core->signals[id];

        signal->fidelity = source->fidelity;
        SET_TEXT(signal->event, source->event);
        if (source->status != STATUS_COUNTING && source->status != STATUS_STARVED &&
            source->status != STATUS_IMPLAUSIBLE)
            SET_TEXT(signal->reason, *source->reason ? source->reason : "it cannot be counted");
        else if (core->cpu < 0)
            SET_TEXT(signal->reason, "no CPU of this type may be used");
    }
}

static int describe_host(struct kernel *kernel, struct verify_report *report,
                         struct problem *problem) {
    _cleanup_(host_freep) struct host *host = NULL;
    _cleanup_free_ char *release = NULL;
    int r = host_discover(kernel, &host, problem);

    if (r < 0)
        return r;
    if (kernel_read_text(kernel, &release, "%s/sys/kernel/osrelease", kernel->procfs) >= 0)
        SET_TEXT(report->kernel_release, release);
    report->under_hypervisor = host->under_hypervisor;
    for (size_t i = 0; i < report->n_cores; i++)
        for (size_t j = 0; j < host->n_core_types; j++)
            if (cpuset_has(&host->core_types[j].cpus, report->cores[i].cpu))
                SET_TEXT(report->cores[i].id, host->core_types[j].id);
    return 0;
}

static void grade_core(struct meter *meter, struct verify_report *report, size_t core_type,
                       const struct setting *setting) {
    struct graded_core *core = &report->cores[core_type];

    for (size_t i = 0; i < n_workloads; i++)
        run_trial(&(struct trial){meter, core, core_type, &workloads[i]}, setting);
    for (int id = 0; id < SIGNAL_COUNT; id++) {
        conclude(&core->signals[id]);
        report->totals[core->signals[id].verdict]++;
    }
}

int verify_run(struct kernel *kernel, struct runner *runner, const struct config *config,
               struct verify_report **ret, struct problem *problem) {
    _cleanup_(meter_done) struct meter meter = {.kernel = kernel, .runner = runner, .base = config};
    _cleanup_free_ struct verify_report *report = calloc(1, sizeof(*report));
    struct setting settings[HOST_MAX_CORE_TYPES] = {0};

    int r = meter_start(&meter, problem);
    if (r < 0)
        return r;
    const struct snapshot *snapshot = sampler_snapshot(meter.sampler);
    if (!report || !snapshot)
        return problem_set(problem, -ENOMEM, "out of memory");

    report->n_cores = MIN(snapshot->n_core_types, HOST_MAX_CORE_TYPES);
    for (size_t i = 0; i < report->n_cores; i++) {
        int cpu = report->cores[i].cpu = choose_cpu(snapshot, i, &runner->cpus);

        describe_core(snapshot, i, &report->cores[i]);
        if (cpu >= 0)
            setting_find(kernel, snapshot, &runner->cpus, cpu, &settings[i]);
    }
    r = describe_host(kernel, report, problem);
    if (r < 0)
        return r;

    for (size_t i = 0; i < report->n_cores; i++)
        grade_core(&meter, report, i, &settings[i]);
    *ret = TAKE_PTR(report);
    return 0;
}
