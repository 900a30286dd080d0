/* The configuration: a refusal names the file, and what is accepted is within its limits. */
#include "config/config.h"
#include "config/listen_address.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    _cleanup_(config_freep) struct config *config = NULL;
    struct problem problem = {0};
    if (config_parse("file", (const char *)data, size, &config, &problem) < 0) {
        REQUIRE(!config && strncmp(problem.text, "file:", 5) == 0);
        return 0;
    }
    REQUIRE(config->interval_ns >= 100 * NS_PER_MS && config->interval_ns <= 3600 * NS_PER_S);
    REQUIRE(listen_address_parse(config->listen, &(struct listen_address){0}, NULL) == 0);
    REQUIRE(config->cgroups.overhead_budget >= 0 && config->cgroups.overhead_budget <= 1);
    for (const struct custom_signal *s = config->custom; s < config->custom + config->n_custom; s++)
        REQUIRE(*s->name && strlen(s->name) <= CONFIG_MAX_NAME && *s->event && *s->help);
    for (size_t i = 0; i < config->cgroups.n_workloads; i++) {
        regmatch_t groups[10];
        int r = regexec(&config->cgroups.workloads[i].match, "/batch/render-0123abcd/step", 10,
                        groups, 0);
        REQUIRE(r == 0 || r == REG_NOMATCH);
    }
    return 0;
}
