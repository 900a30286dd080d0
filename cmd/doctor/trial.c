/* The doctor's last test: the sampler itself, for long enough to find counters that never run. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "cmd/doctor/doctor.h"
#include "cmd/survey/prose.h"
#include "collector/perf/state.h"

#define TRIAL_INTERVAL_NS (100 * NS_PER_MS)
#define TRIAL_SAMPLES 20
#define MOST_BUSY_SAMPLES 60
#define WORK_BYTES (16UL << 20)

static void say_alike(struct remark *remarks, size_t n, enum finding finding, const char *subject,
                      struct buffer *b) {
    _cleanup_(buffer_done) struct buffer line = {0};
    while (prose_take_alike(remarks, n, &line))
        doctor_say(b, finding, subject, "%s", line.data);
    b->failed |= line.failed;
}

/* `found` is what the sampler made of each signal, or NULL if it did not run. */
static void say_core_type(const struct plan *plan, const struct group_set *set,
                          const struct snapshot_source *found, struct buffer *b) {
    _cleanup_(buffer_done) struct buffer counting = {0};
    struct remark reasons[STATUS_COUNT][PLAN_MAX_SIGNALS] = {0}, caveats[PLAN_MAX_SIGNALS] = {0};
    for (size_t i = 0; i < plan->n_signals; i++) {
        const char *name = plan->signals[i].name;
        enum signal_status status = found ? found[i].status : set->formulas[i].status;
        if (status != STATUS_COUNTING) {
            reasons[status][i] =
                (struct remark){name, found ? found[i].reason : set->formulas[i].reason};
            continue;
        }
        buffer_printf(&counting, "%s%s", counting.size ? ", " : "", name);
        caveats[i] = (struct remark){name, set->formulas[i].caveat};
    }
    buffer_printf(b, "\nSignals on %s, as %s:\n", set->microarch, found ? "tried" : "planned");
    if (counting.size)
        doctor_say(b, found ? FINDING_OK : FINDING_NOTE, found ? "counting" : "would count", "%s",
                   counting.data);
    for (enum signal_status status = 0; status < STATUS_COUNT; status++)
        say_alike(reasons[status], plan->n_signals,
                  status == STATUS_UNSUPPORTED ? FINDING_NOTE : FINDING_WARNING,
                  signal_status_name(status), b);
    say_alike(caveats, plan->n_signals, FINDING_NOTE, "plan", b);
}

/* On a quiet virtual machine, an event that has not counted may be filtered or may have had nothing
 * to count. Some work of our own tells which. */
static void work_until_decided(struct kernel *kernel, struct sampler *sampler) {
    _cleanup_free_ char *memory = confirm_is_undecided(sampler) ? calloc(1, WORK_BYTES) : NULL;
    volatile char *bytes = memory;
    size_t at = 0;
    for (int samples = 0; memory && samples < MOST_BUSY_SAMPLES && confirm_is_undecided(sampler);) {
        for (uint64_t end = sampler_deadline(sampler); kernel_now(kernel) < end;)
            for (int i = 0; i < 10000; i++)
                bytes[at = (at + sizeof(long)) % WORK_BYTES]++;
        samples += sampler_run(sampler);
    }
}

static const struct snapshot *run_briefly(struct kernel *kernel, struct sampler *sampler) {
    for (int samples = 0; samples < TRIAL_SAMPLES; samples += sampler_run(sampler)) {
        uint64_t now = kernel_now(kernel), wait = MAX(sampler_deadline(sampler), now) - now;
        nanosleep(&(struct timespec){(time_t)(wait / NS_PER_S), (long)(wait % NS_PER_S)}, NULL);
    }
    work_until_decided(kernel, sampler);
    return sampler_snapshot(sampler);
}

/* A snapshot has a row for every CPU of the plan, also where no counter opened. */
static size_t cpus_with_a_count(const struct snapshot *snapshot) {
    size_t n = 0;
    for (size_t cpu = 0; cpu < snapshot->n_cpus; cpu++) {
        bool has_count = false;
        for (size_t i = 0; i < snapshot->n_signals; i++)
            has_count |= !isnan(snapshot->cpus[cpu].values[i].total);
        n += has_count;
    }
    return n;
}

static void say_trial(const struct snapshot *snapshot, const struct config *config,
                      struct buffer *b) {
    const char *mode = snapshot->cgroup_mode;
    bool lost_cgroups = config->cgroups.mode != CGROUP_MODE_OFF && strcmp(mode, "off") == 0;
    size_t counted = cpus_with_a_count(snapshot);
    if (counted == snapshot->n_cpus)
        doctor_say(b, lost_cgroups ? FINDING_WARNING : FINDING_OK, "trial",
                   "counted on %zu CPUs, with cgroup mode %s", counted, mode);
    else
        doctor_say(b, FINDING_WARNING, "trial",
                   "no signal counted on %zu of the %zu CPUs, with cgroup mode %s",
                   snapshot->n_cpus - counted, snapshot->n_cpus, mode);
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
        say_trial(snapshot, &brisk, b);
    /* The sampler's plan is for the counters that it has found. */
    const struct plan *plan = snapshot ? sampler->plan : survey->plan;
    for (size_t type = 0; type < plan->n_core_types; type++)
        say_core_type(plan, &plan->core_types[type],
                      snapshot ? snapshot->core_types[type].formulas : NULL, b);
    return sampler;
}
