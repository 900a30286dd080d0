/* A report as a table for people, and as JSON. */
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "collector/inspect/prose.h"
#include "collector/verify/verify.h"

#define ROW "%-28s %-15s %-12s %8s %-23s %s\n"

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
        buffer_puts(b, "\n");
    }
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

static void put_check(struct buffer *b, const struct check *check) {
    buffer_puts(b, "\n      {");
    put_text(b, "workload", check->workload->name);
    put_text(b, "verdict", verdict_names[check->verdict]);
    put_text(b, "reason", check->reason);
    put_text(b, "per", divisor_name(check));
    buffer_printf(b, "\"expected\": {\"min\": %g, \"max\": %g}, ", check->expected->min,
                  check->expected->max);
    if (isnan(check->measured))
        buffer_puts(b, "\"measured\": null}");
    else
        buffer_printf(b, "\"measured\": %.6g}", check->measured);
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
    buffer_puts(b, "]}");
}

void verify_format_json(const struct verify_report *report, struct buffer *b) {
    buffer_puts(b, "{");
    put_text(b, "version", MEMSTALL_VERSION);
    put_text(b, "kernel", report->kernel_release);
    buffer_printf(b, "\"hypervisor\": %s, \"passed\": %u, \"failed\": %u, \"not_checked\": %u, ",
                  report->under_hypervisor ? "true" : "false", report->totals[VERDICT_PASS],
                  report->totals[VERDICT_FAIL], report->totals[VERDICT_NOT_CHECKED]);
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
