/* The doctor's last test: the sampler itself, for long enough to find counters that never run. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "cmd/doctor/doctor.h"
#include "cmd/survey/prose.h"
#include "collector/collector.h"
#include "collector/metrics/levels.h"
#include "collector/metrics/signal_reports.h"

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

/* `reports` are those of one core type. */
static void say_core_type(const struct signal_report *reports, size_t n, bool tried,
                          struct buffer *b) {
    _cleanup_(buffer_done) struct buffer counting = {0};
    struct remark reasons[STATUS_COUNT][PLAN_MAX_SIGNALS] = {0}, caveats[PLAN_MAX_SIGNALS] = {0};
    for (size_t i = 0; i < n; i++) {
        const struct signal_report *report = &reports[i];
        if (report->status != STATUS_COUNTING) {
            reasons[report->status][i] = (struct remark){report->signal, report->reason};
            continue;
        }
        buffer_printf(&counting, "%s%s", counting.size ? ", " : "", report->signal);
        caveats[i] = (struct remark){report->signal, report->caveat};
    }
    buffer_printf(b, "\nSignals on %s, as %s:\n", reports->microarch, tried ? "tried" : "planned");
    if (counting.size)
        doctor_say(b, tried ? FINDING_OK : FINDING_NOTE, tried ? "counting" : "would count", "%s",
                   counting.data);
    for (enum signal_status status = 0; status < STATUS_COUNT; status++)
        say_alike(reasons[status], n, status == STATUS_UNSUPPORTED ? FINDING_NOTE : FINDING_WARNING,
                  signal_status_name(status), b);
    say_alike(caveats, n, FINDING_NOTE, "plan", b);
}

static void say_planned(const struct plan *plan, struct buffer *b) {
    struct signal_report reports[PLAN_MAX_SIGNALS];
    for (size_t t = 0; t < plan->n_core_types; t++) {
        const struct group_set *set = &plan->core_types[t];
        for (size_t i = 0; i < plan->n_signals; i++)
            reports[i] = (struct signal_report){
                plan->signals[i].name, set->microarch, set->formulas[i].status,
                .reason = set->formulas[i].reason, .caveat = set->formulas[i].caveat};
        say_core_type(reports, plan->n_signals, false, b);
    }
}

static void say_tried(const struct metrics *table, struct buffer *b) {
    struct signal_report reports[PLAN_MAX_SIGNALS];
    for (size_t i = 0, n = 0; i < signal_report_count(table); i++) {
        reports[n++] = signal_report_at(table, i);
        if (strcmp(signal_report_at(table, i + 1).microarch, reports->microarch) != 0) {
            say_core_type(reports, n, true, b);
            n = 0;
        }
    }
}

static bool awaits_work(const struct metrics *table) {
    for (size_t i = 0; i < signal_report_count(table); i++)
        if (signal_report_at(table, i).awaits_work)
            return true;
    return false;
}

/* On a quiet virtual machine, an event that has not counted may be filtered or may have had nothing
 * to count. Some work of our own tells which. */
static int work_until_decided(struct kernel *kernel, struct collector *collector,
                              struct metrics *table) {
    _cleanup_free_ char *memory = calloc(1, WORK_BYTES);
    volatile char *bytes = memory;
    size_t at = 0;
    int r = collector_emit(collector, table);
    for (int samples = 0; r >= 0 && memory && samples < MOST_BUSY_SAMPLES && awaits_work(table);
         samples++) {
        do
            for (uint64_t end = collector_deadline(collector); kernel_now(kernel) < end;)
                for (int i = 0; i < 10000; i++)
                    bytes[at = (at + sizeof(long)) % WORK_BYTES]++;
        while (!collector_run(collector));
        r = collector_emit(collector, table);
    }
    return r;
}

static int run_briefly(struct kernel *kernel, struct collector *collector, struct metrics *table) {
    for (int samples = 0; samples < TRIAL_SAMPLES; samples += collector_run(collector)) {
        uint64_t now = kernel_now(kernel), wait = MAX(collector_deadline(collector), now) - now;
        nanosleep(&(struct timespec){(time_t)(wait / NS_PER_S), (long)(wait % NS_PER_S)}, NULL);
    }
    return work_until_decided(kernel, collector, table);
}

static bool has_count(const struct metrics *table, int row) {
    for (size_t i = 0; i < signal_report_count(table); i++)
        if (!isnan(level_count(table, LEVEL_CPU, row, signal_report_at(table, i).signal).total))
            return true;
    return false;
}

static void say_trial(const struct metrics *table, const struct config *config, struct buffer *b) {
    const char *mode = metrics_label(table, "memstall_cgroup_mode", "mode");
    bool lost_cgroups = config->cgroups.mode != CGROUP_MODE_OFF && strcmp(mode, "off") == 0;
    /* The table has a row for every CPU of the plan, also where no counter opened. */
    size_t n_cpus = level_block(table, LEVEL_CPU).n_rows, counted = 0;
    for (size_t row = 0; row < n_cpus; row++)
        counted += has_count(table, (int)row);
    if (counted == n_cpus)
        doctor_say(b, lost_cgroups ? FINDING_WARNING : FINDING_OK, "trial",
                   "counted on %zu CPUs, with cgroup mode %s", counted, mode);
    else
        doctor_say(b, FINDING_WARNING, "trial",
                   "no signal counted on %zu of the %zu CPUs, with cgroup mode %s",
                   n_cpus - counted, n_cpus, mode);
}

bool doctor_try_signals(const struct survey *survey, bool may_count, struct buffer *b) {
    struct config brisk = *survey->config;
    brisk.interval_ns = TRIAL_INTERVAL_NS;
    _cleanup_(collector_freep) struct collector *collector = NULL;
    _cleanup_(metrics_freep) struct metrics *table = metrics_new();
    struct problem problem;
    if (may_count && collector_new(survey->kernel, &brisk, &collector, &problem) < 0)
        doctor_say(b, FINDING_FAILURE, "trial", "%s", problem.text);

    if (collector && table && run_briefly(survey->kernel, collector, table) >= 0) {
        say_trial(table, &brisk, b);
        say_tried(table, b);
    } else {
        say_planned(survey->plan, b);
    }
    return collector;
}
