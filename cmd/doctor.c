#include "cmd/doctor/doctor.h"
#include "cmd/commands.h"
#include "cmd/daemon/affinity.h"
#include "cmd/options.h"

static int run_checks(const struct host_options *host, const struct config *config) {
    _cleanup_(kernel_freep) struct kernel *kernel = NULL;
    struct problem problem = {"out of memory"};
    int r = kernel_new(host->procfs, host->sysfs, &kernel);
    _cleanup_(survey_done) struct survey survey = {kernel, config};
    if (r < 0 || survey_take(&survey, NULL, &problem) < 0)
        return command_fail(EXIT_FAILURE, "%s", problem.text);
    affinity_update(&(struct affinity){0}, survey.host, config);
    struct findings findings = {0};
    doctor_run(&survey, &findings);
    int status = command_print(&findings.text);
    buffer_done(&findings.text);
    return findings.has_failure ? EXIT_FAILURE : status;
}

int command_doctor(int argc, char **argv) {
    static const struct usage usage = {
        "doctor",
        "Says what this host can count, what stands in the way, and the remedy. It counts for two\n"
        "seconds if it may, and exits with 1 if the daemon could not start with its privileges."};
    struct host_options host;
    options_parse(argc, argv, &usage, NULL, &host);
    _cleanup_(config_freep) struct config *config = NULL;
    command_log_only_errors();
    return command_load_config(host.config_file, &config) ?: run_checks(&host, config);
}
