/* The doctor's last test: the sampler itself, for long enough to find counters that never run. */
#include <stdio.h>
#include <time.h>

#include "collector/inspect/doctor.h"
#include "collector/sampler/sampler.h"

#define TRIAL_INTERVAL_NS (100 * NS_PER_MS)
#define TRIAL_SAMPLES 20

struct outcome {
    const char *name;
    enum signal_status status;
    const char *reason;
};

/* Signals that fare alike share a line. */
static void say_outcomes(struct outcome *outcomes, size_t n, bool tried, struct buffer *b) {
    for (enum signal_status status = 0; status < STATUS_COUNT; status++)
        for (const struct outcome *first = outcomes; first < outcomes + n; first++) {
            if (first->status != status || !first->name)
                continue;
            _cleanup_(buffer_done) struct buffer names = {0};
            for (struct outcome *o = outcomes; o < outcomes + n; o++)
                if (o->name && o->status == status && strcmp(o->reason, first->reason) == 0)
                    buffer_printf(&names, "%s%s", o == first ? "" : ", ", TAKE_PTR(o->name));
            if (status == STATUS_COUNTING)
                doctor_say(b, tried ? FINDING_OK : FINDING_NOTE, tried ? "counting" : "would count",
                           "%s", names.data ?: "");
            else
                doctor_say(b, status == STATUS_UNSUPPORTED ? FINDING_NOTE : FINDING_WARNING,
                           signal_status_name(status), "%s: %s", names.data ?: "", first->reason);
        }
}

/* `snapshot` is NULL if the sampler did not run. */
static void say_core_type(const struct plan *plan, const struct snapshot *snapshot, size_t type,
                          struct buffer *b) {
    const struct plan_site *site = &plan->core_types[type];
    struct outcome outcomes[PLAN_MAX_SIGNALS];
    bool tried =
        snapshot && type < snapshot->n_core_types && snapshot->n_signals == plan->n_signals;
    for (size_t i = 0; i < plan->n_signals; i++) {
        const struct snapshot_source *found = tried ? &snapshot->core_types[type].sources[i] : NULL;
        outcomes[i] =
            (struct outcome){plan->signals[i].name, found ? found->status : site->sources[i].status,
                             found ? found->reason : site->sources[i].reason};
    }
    buffer_printf(b, "\nSignals on %s, %s:\n", site->microarch, tried ? "as tried" : "as planned");
    say_outcomes(outcomes, plan->n_signals, tried, b);
    for (size_t i = 0; i < plan->n_signals; i++)
        if (site->sources[i].status == STATUS_COUNTING && site->sources[i].caveat[0])
            doctor_say(b, FINDING_NOTE, "plan", "%s: %s", plan->signals[i].name,
                       site->sources[i].caveat);
}

static const struct snapshot *run_briefly(struct kernel *kernel, struct sampler *sampler) {
    for (int samples = 0; samples < TRIAL_SAMPLES; samples += sampler_run(sampler)) {
        uint64_t now = kernel_now(kernel), wait = MAX(sampler_deadline(sampler), now) - now;
        nanosleep(&(struct timespec){(time_t)(wait / NS_PER_S), (long)(wait % NS_PER_S)}, NULL);
    }
    return sampler_snapshot(sampler);
}

bool doctor_try_signals(const struct survey *survey, bool may_count, struct buffer *b) {
    struct config brisk = *survey->config;
    brisk.interval_ns = TRIAL_INTERVAL_NS;
    _cleanup_(sampler_freep) struct sampler *sampler = NULL;
    struct problem problem;
    if (may_count && sampler_new(survey->kernel, &brisk, &sampler, &problem) < 0)
        doctor_say(b, FINDING_FAILURE, "trial", "%s", problem.text);

    const struct snapshot *snapshot = sampler ? run_briefly(survey->kernel, sampler) : NULL;
    if (snapshot)
        doctor_say(b, FINDING_OK, "trial", "counted on %zu CPUs, with cgroup mode %s",
                   snapshot->n_cpus, snapshot->cgroup_mode);
    for (size_t type = 0; type < survey->plan->n_core_types; type++)
        say_core_type(survey->plan, snapshot, type, b);
    return sampler;
}
