#include "cmd/doctor/doctor.h"
#include "base/log.h"
#include "cmd/commands.h"
#include "cmd/common.h"
#include "cmd/daemon/affinity.h"
#include "cmd/options.h"

static int examine(const struct host_options *host, const struct config *config) {
    _cleanup_(kernel_freep) struct kernel *kernel = NULL;
    struct problem problem = {"out of memory"};
    int r = kernel_new(host->procfs, host->sysfs, &kernel);
    _cleanup_(survey_done) struct survey survey = {kernel, config};
    if (r < 0 || survey_take(&survey, NULL, &problem) < 0) {
        log_error("%s", problem.text);
        return EXIT_FAILURE;
    }
    struct affinity affinity;
    affinity_init(&affinity);
    affinity_update(&affinity, survey.host, config);
    _cleanup_(buffer_done) struct buffer text = {0};
    bool can_run = doctor_examine(&survey, &text);
    return command_print(&text) ?: can_run ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_doctor(int argc, char **argv) {
    static const struct usage usage = {
        "doctor",
        "Says what this host can count, what stands in the way, and the remedy. It counts for two\n"
        "seconds if it may, and exits with 1 if the daemon could not start with its privileges."};
    struct host_options host;
    int status;
    if (options_parse(argc, argv, &usage, NULL, &host, &status) < 0)
        return status;
    _cleanup_(config_freep) struct config *config = NULL;
    command_hush_sampler();
    return command_load_config(host.config_file, &config) ?: examine(&host, config);
}
