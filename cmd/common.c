#include "cmd/common.h"

#include <errno.h>
#include <stdio.h>

#include "base/log.h"
#include "cmd/commands.h"
#include "collector/perf/plan/plan.h"

int command_load_config(const char *path, struct config **ret) {
    _cleanup_(config_freep) struct config *config = NULL;
    struct problem problem;
    if (config_load(path, &config, &problem) < 0 || plan_check_config(config, &problem) < 0) {
        log_error("%s", problem.text);
        return EXIT_USAGE;
    }
    *ret = TAKE_PTR(config);
    return EXIT_SUCCESS;
}

void command_log_only_errors(void) {
    if (strcmp(log_get_level(), "debug") != 0)
        log_set_level("error");
}

int command_print(const struct buffer *text) {
    if (text->failed || fputs(text->data ?: "", stdout) < 0 || fflush(stdout) != 0) {
        log_error("cannot write the report: %s", strerror(text->failed ? ENOMEM : errno));
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
