/* Grades the counters: runs workloads of known behaviour and reads them through the sampler. */
#pragma once

#include "base/buffer.h"
#include "cmd/verify/workloads.h"
#include "collector/host/host.h"
#include "collector/metrics/signal_reports.h"
#include "config/config.h"

#define VERIFY_MAX_CHECKS 4 /* of one signal */
#define VERIFY_REASON_SIZE 400

/* In rising order of weight: a signal takes the weightiest verdict of its checks. */
enum verdict {
    VERDICT_NOT_CHECKED,
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_COUNT,
};

struct check {
    const struct workload *workload;
    const struct expectation *expected;
    enum verdict verdict;
    double measured;                 /* NaN if there is no figure */
    char reason[VERIFY_REASON_SIZE]; /* why there is none */
};

/* A signal's count under the daemon's plan, in a cgroup, against its count alone. Every figure is
 * for one operation of the workload. */
struct comparison {
    const struct workload *workload;
    enum verdict verdict;
    double alone;
    double min, max;                 /* the range round `alone` */
    double measured, coverage;       /* NaN if there is no figure */
    char reason[VERIFY_REASON_SIZE]; /* why there is none */
};

struct graded_signal {
    enum verdict verdict;
    enum fidelity fidelity;
    char event[256];
    char reason[VERIFY_REASON_SIZE]; /* why it was not checked */
    struct check checks[VERIFY_MAX_CHECKS];
    struct comparison comparisons[VERIFY_MAX_CHECKS];
    size_t n_checks, n_comparisons;
};

struct graded_core {
    int cpu; /* the one that ran the workloads; -1 if none of this type was allowed */
    char microarch[32];
    char id[64];
    struct graded_signal signals[SIGNAL_COUNT];
};

struct verify_report {
    char kernel_release[80];
    bool under_hypervisor;
    struct graded_core cores[HOST_MAX_CORE_TYPES];
    size_t n_cores;
    unsigned totals[VERDICT_COUNT]; /* of signals */
    unsigned n_hardware_checked;    /* those that passed or failed, less the kernel's own */
    unsigned n_compared;            /* those with a verdict under the daemon's plan */
};

/* Grades every built-in signal on one CPU of each core type. Then compares the signals of `config`
 * under its plan. Fails if nothing can be counted at all. Free the report with free(). */
int verify_run(struct kernel *kernel, struct runner *runner, const struct config *config,
               struct verify_report **ret, struct problem *problem);

void verify_format_table(const struct verify_report *report, struct buffer *b);
void verify_format_json(const struct verify_report *report, struct buffer *b);
