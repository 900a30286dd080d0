#include "cmd/verify/report.h"

#include <math.h>

#include "cmd/survey/json_output.h"
#include "cmd/survey/prose.h"

#define JSON_DIGITS 6
#define ROW "%-28s %-15s %-12s %8s %-23s %s\n"
#define COMPARISON_ROW "%-28s %-15s %8s %-16s %8s %8s %s\n"

static const char *const verdict_names[] = {
    [VERDICT_NOT_CHECKED] = "not checked", [VERDICT_PASS] = "pass", [VERDICT_FAIL] = "fail"};

static void put_check_row(struct buffer *b, const char *name, const struct check *c) {
    char expected[32], measured[32] = "-";

    snprintf(expected, sizeof(expected), "%g to %g", c->min, c->max);
    if (!isnan(c->measured))
        snprintf(measured, sizeof(measured), "%.3f", c->measured);
    buffer_printf(b, ROW, name, c->workload, expected, measured, c->per, verdict_names[c->verdict]);
}

/* Each signal's first reason follows the table. */
static void put_checks(struct buffer *b, const struct graded_core *core) {
    struct remark reasons[SIGNAL_COUNT];

    buffer_printf(b, ROW, "SIGNAL", "WORKLOAD", "EXPECTED", "MEASURED", "PER", "VERDICT");
    for (int id = 0; id < SIGNAL_COUNT; id++) {
        const struct graded_signal *signal = &core->signals[id];
        const char *name = signal_definitions[id].name, *reason = signal->reason;

        if (signal->n_checks == 0)
            buffer_printf(b, ROW, name, "-", "-", "-", "-", verdict_names[signal->verdict]);
        for (size_t i = 0; i < signal->n_checks; i++) {
            put_check_row(b, name, &signal->checks[i]);
            reason = *reason ? reason : signal->checks[i].reason;
        }
        reasons[id] = (struct remark){name, reason};
    }
    prose_list(b, "\nWhat could not be measured:\n", reasons, SIGNAL_COUNT);
}

static void put_comparison_row(struct buffer *b, const char *name, const struct check *c) {
    char alone[32], expected[48], measured[32] = "-", coverage[32] = "-";

    snprintf(alone, sizeof(alone), "%.3f", c->alone);
    snprintf(expected, sizeof(expected), "%.3g to %.3g", c->min, c->max);
    if (!isnan(c->measured)) {
        snprintf(measured, sizeof(measured), "%.3f", c->measured);
        snprintf(coverage, sizeof(coverage), "%.0f%%", 100 * c->coverage);
    }
    buffer_printf(b, COMPARISON_ROW, name, c->workload, alone, expected, measured, coverage,
                  verdict_names[c->verdict]);
}

static void put_comparisons(struct buffer *b, const struct graded_core *core) {
    struct remark reasons[SIGNAL_COUNT] = {0};
    size_t rows = 0;

    for (int id = 0; id < SIGNAL_COUNT; id++)
        for (size_t i = 0; i < core->signals[id].n_comparisons; i++) {
            const struct check *c = &core->signals[id].comparisons[i];

            if (rows++ == 0)
                buffer_printf(b, "\nUnder the daemon's plan, in a cgroup:\n\n" COMPARISON_ROW,
                              "SIGNAL", "WORKLOAD", "ALONE", "EXPECTED", "MEASURED", "COVERAGE",
                              "VERDICT");
            put_comparison_row(b, signal_definitions[id].name, c);
            if (*c->reason)
                reasons[id] = (struct remark){signal_definitions[id].name, c->reason};
        }
    prose_list(b, "\nWhat could not be compared:\n", reasons, SIGNAL_COUNT);
}

void verify_format_table(const struct verify_report *report, struct buffer *b) {
    for (size_t i = 0; i < report->n_cores; i++) {
        const struct graded_core *core = &report->cores[i];

        buffer_puts(b, core->microarch);
        if (core->cpu >= 0)
            buffer_printf(b, ", on CPU %d", core->cpu);
        buffer_puts(b, "\n\n");
        put_checks(b, core);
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

/* Rounds first, so that a figure such as 0.9999999 is written as the whole number. */
static json_t *figure_to_json(double value) {
    char text[32];

    snprintf(text, sizeof(text), "%.*g", JSON_DIGITS, value);
    return json_output_number(strtod(text, NULL));
}

/* clang-format off */
static json_t *checks_to_json(const struct check *checks, size_t n, bool are_comparisons) {
    json_t *array = json_array();

    for (const struct check *c = checks; c < checks + n; c++) {
        json_t *row = json_pack("{s:s, s:s, s:o, s:s, s:o, s:o, s:{s:o, s:o}, s:o}",
            "workload", c->workload,
            "verdict", verdict_names[c->verdict],
            "reason", json_output_text(c->reason),
            "per", c->per,
            "alone", figure_to_json(c->alone),
            "coverage", figure_to_json(c->coverage),
            "expected", "min", figure_to_json(c->min), "max", figure_to_json(c->max),
            "measured", figure_to_json(c->measured));
        if (!are_comparisons) {
            json_object_del(row, "alone");
            json_object_del(row, "coverage");
        }
        array = json_output_push(array, row);
    }
    return array;
}

static json_t *signal_to_json(const char *name, const struct graded_signal *signal) {
    return json_pack("{s:s, s:s, s:o, s:o, s:s, s:o, s:o}",
        "name", name,
        "verdict", verdict_names[signal->verdict],
        "reason", json_output_text(signal->reason),
        "event", json_output_text(signal->event),
        "fidelity", fidelity_name(signal->fidelity),
        "checks", checks_to_json(signal->checks, signal->n_checks, false),
        "comparisons", checks_to_json(signal->comparisons, signal->n_comparisons, true));
}

static json_t *core_to_json(const struct graded_core *core) {
    json_t *signals = json_array();

    for (int id = 0; id < SIGNAL_COUNT; id++)
        signals = json_output_push(signals,
                                   signal_to_json(signal_definitions[id].name, &core->signals[id]));
    return json_pack("{s:o, s:o, s:i, s:o}",
        "microarch", json_output_text(core->microarch),
        "id", json_output_text(core->id),
        "cpu", core->cpu,
        "signals", signals);
}

void verify_format_json(const struct verify_report *report, struct buffer *b) {
    json_t *cores = json_array();

    for (size_t i = 0; i < report->n_cores; i++)
        cores = json_output_push(cores, core_to_json(&report->cores[i]));
    json_t *document = json_pack("{s:s, s:o, s:b, s:i, s:i, s:i, s:i, s:i, s:o}",
        "version", MEMSTALL_VERSION,
        "kernel", json_output_text(report->kernel_release),
        "hypervisor", report->under_hypervisor,
        "passed", (int)report->totals[VERDICT_PASS],
        "failed", (int)report->totals[VERDICT_FAIL],
        "not_checked", (int)report->totals[VERDICT_NOT_CHECKED],
        "hardware_checked", (int)report->n_hardware_checked,
        "compared", (int)report->n_compared,
        "core_types", cores);
    json_output_append(b, document, JSON_DIGITS);
}
/* clang-format on */
