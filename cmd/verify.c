#include "collector/verify/verify.h"
#include "base/log.h"
#include "cmd/commands.h"
#include "cmd/common.h"
#include "cmd/options.h"

static int print_report(const struct verify_report *report, bool json) {
    _cleanup_(buffer_done) struct buffer text = {0};

    if (json)
        verify_format_json(report, &text);
    else
        verify_format_table(report, &text);
    bool passed = report->totals[VERDICT_FAIL] == 0 && report->totals[VERDICT_PASS] > 0;
    return command_print(&text) ?: passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int verify(const struct host_options *host, const struct config *config, bool json) {
    _cleanup_(kernel_freep) struct kernel *kernel = NULL;
    _cleanup_free_ struct runner *runner = NULL;
    _cleanup_free_ struct verify_report *report = NULL;
    struct problem problem;

    int r = kernel_new(host->procfs, host->sysfs, &kernel);
    if (r >= 0)
        r = runner_new_native(&runner);
    if (r < 0) {
        log_error("cannot start: %s", strerror(-r));
        return EXIT_FAILURE;
    }
    if (verify_run(kernel, runner, config, &report, &problem) < 0) {
        log_error("%s", problem.text);
        return EXIT_FAILURE;
    }
    return print_report(report, json);
}

int command_verify(int argc, char **argv) {
    static const struct usage usage = {
        "verify [--json]",
        "Runs workloads of known behaviour and grades each signal. It keeps one CPU busy for up\n"
        "to a minute, and exits with 1 if a signal fails or none could be checked."};
    bool json = false;
    const struct flag flags[] = {
        {"json", NULL, "Print the report as JSON, as for a bug report", .given = &json}, {0}};
    struct host_options host;
    int status;

    if (options_parse(argc, argv, &usage, flags, &host, &status) < 0)
        return status;
    _cleanup_(config_freep) struct config *config = NULL;
    command_hush_sampler();
    return command_load_config(host.config_file, &config) ?: verify(&host, config, json);
}
