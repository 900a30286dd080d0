/* A report as a table for people, and as JSON. */
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "cmd/survey/prose.h"
#include "cmd/verify/verify.h"

#define ROW "%-28s %-15s %-12s %8s %-23s %s\n"
#define COMPARISON_ROW "%-28s %-15s %8s %-16s %8s %8s %s\n"

static const char *const verdict_names[] = {
    [VERDICT_NOT_CHECKED] = "not checked", [VERDICT_PASS] = "pass", [VERDICT_FAIL] = "fail"};

static const char *divisor_name(const struct check *check) {
    if (check->expected->per >= 0)
        return signal_definitions[check->expected->per].name;
    return check->expected->per == PER_NANOSECOND ? "nanosecond" : check->workload->operation;
}

static void put_rows(struct buffer *b, const char *name, const struct graded_signal *signal) {
    if (signal->n_checks == 0)
        buffer_printf(b, ROW, name, "-", "-", "-", "-", verdict_names[signal->verdict]);
    for (size_t i = 0; i < signal->n_checks; i++) {
        const struct check *check = &signal->checks[i];
        char expected[32], measured[32] = "-";

        snprintf(expected, sizeof(expected), "%g to %g", check->expected->min,
                 check->expected->max);
        if (!isnan(check->measured))
            snprintf(measured, sizeof(measured), "%.3f", check->measured);
        buffer_printf(b, ROW, name, check->workload->name, expected, measured, divisor_name(check),
                      verdict_names[check->verdict]);
    }
}

/* Why one of a signal's rows has no verdict or no figure; empty if all have both. */
static const char *gap_of(const struct graded_signal *signal) {
    const char *reason = signal->reason;

    for (size_t i = 0; i < signal->n_checks && !*reason; i++)
        reason = signal->checks[i].reason;
    return reason;
}

static void put_gaps(struct buffer *b, const struct graded_core *core) {
    struct remark gaps[SIGNAL_COUNT];

    for (int id = 0; id < SIGNAL_COUNT; id++)
        gaps[id] = (struct remark){signal_definitions[id].name, gap_of(&core->signals[id])};
    prose_list(b, "\nWhat could not be measured:\n", gaps, SIGNAL_COUNT);
}

static void put_comparison_row(struct buffer *b, const char *name, const struct comparison *c) {
    char alone[32], expected[48], measured[32] = "-", coverage[32] = "-";

    snprintf(alone, sizeof(alone), "%.3f", c->alone);
    snprintf(expected, sizeof(expected), "%.3g to %.3g", c->min, c->max);
    if (!isnan(c->measured)) {
        snprintf(measured, sizeof(measured), "%.3f", c->measured);
        snprintf(coverage, sizeof(coverage), "%.0f%%", 100 * c->coverage);
    }
    buffer_printf(b, COMPARISON_ROW, name, c->workload->name, alone, expected, measured, coverage,
                  verdict_names[c->verdict]);
}

static void put_comparisons(struct buffer *b, const struct graded_core *core) {
    struct remark gaps[SIGNAL_COUNT] = {0};
    size_t rows = 0;

    for (int id = 0; id < SIGNAL_COUNT; id++)
        for (size_t i = 0; i < core->signals[id].n_comparisons; i++) {
            const struct comparison *c = &core->signals[id].comparisons[i];

            if (rows++ == 0)
                buffer_printf(b, "\nUnder the daemon's plan, in a cgroup:\n\n" COMPARISON_ROW,
                              "SIGNAL", "WORKLOAD", "ALONE", "EXPECTED", "MEASURED", "COVERAGE",
                              "VERDICT");
            put_comparison_row(b, signal_definitions[id].name, c);
            if (*c->reason)
                gaps[id] = (struct remark){signal_definitions[id].name, c->reason};
        }
    prose_list(b, "\nWhat could not be compared:\n", gaps, SIGNAL_COUNT);
}

void verify_format_table(const struct verify_report *report, struct buffer *b) {
    for (size_t i = 0; i < report->n_cores; i++) {
        const struct graded_core *core = &report->cores[i];

        buffer_puts(b, core->microarch);
        if (core->cpu >= 0)
            buffer_printf(b, ", on CPU %d", core->cpu);
        buffer_printf(b, "\n\n" ROW, "SIGNAL", "WORKLOAD", "EXPECTED", "MEASURED", "PER",
                      "VERDICT");
        for (int id = 0; id < SIGNAL_COUNT; id++)
            put_rows(b, signal_definitions[id].name, &core->signals[id]);
        put_gaps(b, core);
        put_comparisons(b, core);
        buffer_puts(b, "\n");
    }
    buffer_printf(b,
                  "Hardware signals checked: %u. Signals compared under the daemon's plan: %u.\n",
                  report->n_hardware_checked, report->n_compared);
    buffer_printf(b, "Signals: %u passed, %u failed, %u not checked.\n",
                  report->totals[VERDICT_PASS], report->totals[VERDICT_FAIL],
                  report->totals[VERDICT_NOT_CHECKED]);
}

/* Every object has a last member that is no string, so a comma always follows. */
static void put_text(struct buffer *b, const char *key, const char *text) {
    buffer_printf(b, "\"%s\": ", key);
    text_append_json(b, text);
    buffer_puts(b, ", ");
}

static void put_number(struct buffer *b, const char *key, double value, const char *after) {
    if (isfinite(value))
        buffer_printf(b, "\"%s\": %.6g%s", key, value, after);
    else
        buffer_printf(b, "\"%s\": null%s", key, after);
}

/* The members that checks and comparisons start with, and those that they end with. */
static void open_row(struct buffer *b, const struct workload *workload, enum verdict verdict,
                     const char *reason, const char *per) {
    buffer_puts(b, "\n      {");
    put_text(b, "workload", workload->name);
    put_text(b, "verdict", verdict_names[verdict]);
    put_text(b, "reason", reason);
    put_text(b, "per", per);
}

static void close_row(struct buffer *b, double min, double max, double measured) {
    buffer_printf(b, "\"expected\": {\"min\": %g, \"max\": %g}, ", min, max);
    put_number(b, "measured", measured, "}");
}

static void put_check(struct buffer *b, const struct check *check) {
    open_row(b, check->workload, check->verdict, check->reason, divisor_name(check));
    close_row(b, check->expected->min, check->expected->max, check->measured);
}

static void put_comparison(struct buffer *b, const struct comparison *c) {
    open_row(b, c->workload, c->verdict, c->reason, c->workload->operation);
    put_number(b, "alone", c->alone, ", ");
    put_number(b, "coverage", c->coverage, ", ");
    close_row(b, c->min, c->max, c->measured);
}

static void put_signal(struct buffer *b, const char *name, const struct graded_signal *signal) {
    buffer_puts(b, "\n    {");
    put_text(b, "name", name);
    put_text(b, "verdict", verdict_names[signal->verdict]);
    put_text(b, "reason", signal->reason);
    put_text(b, "event", signal->event);
    put_text(b, "fidelity", fidelity_name(signal->fidelity));
    buffer_puts(b, "\"checks\": [");
    for (size_t i = 0; i < signal->n_checks; i++) {
        buffer_puts(b, i ? "," : "");
        put_check(b, &signal->checks[i]);
    }
    buffer_puts(b, "], \"comparisons\": [");
    for (size_t i = 0; i < signal->n_comparisons; i++) {
        buffer_puts(b, i ? "," : "");
        put_comparison(b, &signal->comparisons[i]);
    }
    buffer_puts(b, "]}");
}

void verify_format_json(const struct verify_report *report, struct buffer *b) {
    buffer_puts(b, "{");
    put_text(b, "version", MEMSTALL_VERSION);
    put_text(b, "kernel", report->kernel_release);
    buffer_printf(b, "\"hypervisor\": %s, \"passed\": %u, \"failed\": %u, \"not_checked\": %u, ",
                  report->under_hypervisor ? "true" : "false", report->totals[VERDICT_PASS],
                  report->totals[VERDICT_FAIL], report->totals[VERDICT_NOT_CHECKED]);
    buffer_printf(b, "\"hardware_checked\": %u, \"compared\": %u, ", report->n_hardware_checked,
                  report->n_compared);
    buffer_puts(b, "\"core_types\": [");
    for (size_t i = 0; i < report->n_cores; i++) {
        const struct graded_core *core = &report->cores[i];

        buffer_puts(b, i ? ",\n  {" : "\n  {");
        put_text(b, "microarch", core->microarch);
        put_text(b, "id", core->id);
        buffer_printf(b, "\"cpu\": %d, \"signals\": [", core->cpu);
        for (int id = 0; id < SIGNAL_COUNT; id++) {
            buffer_puts(b, id ? "," : "");
            put_signal(b, signal_definitions[id].name, &core->signals[id]);
        }
        buffer_puts(b, "]}");
    }
    buffer_puts(b, "]}\n");
}
