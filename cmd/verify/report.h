/* What verify has found, and its two forms: tables for people, and JSON. */
#pragma once

#include "collector/host/host.h"
#include "collector/metrics/signal_reports.h"

#define VERIFY_MAX_CHECKS 4 /* of one signal */
#define VERIFY_REASON_SIZE 400

#define SET_TEXT(array, text) snprintf(array, sizeof(array), "%s", text)

/* A signal takes the highest verdict of its checks. */
enum verify_verdict {
    VERDICT_NOT_CHECKED,
    VERDICT_PASS,
    VERDICT_FAIL,
    VERDICT_COUNT,
};

/* One signal under one workload: a row of either table. */
struct check {
    const char *workload;
    const char *per; /* what the counts are divided by */
    enum verify_verdict verdict;
    double min, max;
    double measured;                 /* NaN if there is no figure */
    char reason[VERIFY_REASON_SIZE]; /* why there is no figure, or no verdict */
    double alone, coverage;          /* comparisons only */
};

struct graded_signal {
    enum verify_verdict verdict;
    enum fidelity fidelity;
    char event[256];
    char reason[VERIFY_REASON_SIZE]; /* why it was not checked */
    /* Counted alone, against the workload's range. */
    struct check checks[VERIFY_MAX_CHECKS];
    /* Counted in a cgroup under the daemon's plan, against a range round its count alone. */
    struct check comparisons[VERIFY_MAX_CHECKS];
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
    unsigned n_hardware_checked;    /* those that passed or failed, less the software events */
    unsigned n_compared;            /* those with a verdict under the daemon's plan */
};

void verify_format_table(const struct verify_report *report, struct buffer *b);
void verify_format_json(const struct verify_report *report, struct buffer *b);
