/* The web configuration: a refusal names the file, and no header can start another. */
#include "exporters/http/web_config.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    _cleanup_(web_config_freep) struct web_config *config = NULL;
    struct problem problem = {0};
    if (web_config_parse("file", (const char *)data, size, &config, &problem) < 0) {
        REQUIRE(!config && strncmp(problem.text, "file:", 5) == 0);
        return 0;
    }
    for (size_t i = 0; i < WEB_HEADER_COUNT; i++)
        REQUIRE(!config->headers[i] || !strpbrk(config->headers[i], "\r\n"));
    for (size_t i = 0; i < config->n_users; i++)
        REQUIRE(strncmp(config->users[i]->text, "$2", 2) == 0);
    REQUIRE(!web_config_lost_protection(config, config));
    return 0;
}
