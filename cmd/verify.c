#include "cmd/verify/verify.h"
#include "cmd/options.h"

static int exit_status(const struct verify_report *report, bool require_hardware) {
    if (require_hardware && report->n_hardware_checked == 0)
        return command_fail(
            EXIT_FAILURE,
            "--require-hardware: no hardware signal was checked; the report says why");
    bool passed = report->totals[VERDICT_FAIL] == 0 && report->totals[VERDICT_PASS] > 0;
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int verify(const struct command_host *host, bool json, bool require_hardware) {
    _cleanup_free_ struct runner *runner = NULL;
    _cleanup_free_ struct verify_report *report = NULL;
    _cleanup_(buffer_done) struct buffer text = {0};
    struct problem problem;

    int r = runner_new_native(&runner);
    if (r < 0)
        return command_fail(EXIT_FAILURE, "cannot start: %s", strerror(-r));
    if (verify_run(host->kernel, runner, host->config, &report, &problem) < 0)
        return command_fail(EXIT_FAILURE, "%s", problem.text);
    if (json)
        verify_format_json(report, &text);
    else
        verify_format_table(report, &text);
    return command_print(&text) ?: exit_status(report, require_hardware);
}

int command_verify(int argc, char **argv) {
    static const struct usage usage = {
        "verify [--json] [--require-hardware]",
        "Runs workloads of known behaviour and grades each signal, first counted alone and then\n"
        "under the daemon's plan, in a cgroup that it makes and removes. It keeps one CPU busy\n"
        "for about a minute, and takes real-time priority there, so other tasks on that CPU wait.\n"
        "It exits with 1 if a signal fails or none could be checked."};
    bool json = false, require_hardware = false;
    const struct flag flags[] = {
        {"json", NULL, "Print the report as JSON, as for a bug report", .given = &json},
        {"require-hardware", NULL, "Also exit with 1 if no hardware signal could be checked",
         .given = &require_hardware},
        {0}};
    _cleanup_(command_host_done) struct command_host host = {0};

    options_parse(argc, argv, &usage, flags, &host);
    command_log_only_errors();
    return command_host_open(&host) ?: verify(&host, json, require_hardware);
}
