#include "cmd/options.h"

int command_check_config(int argc, char **argv) {
    static const struct usage usage = {"check-config FILE", "Checks a configuration file.", 1, 1};
    int first = options_parse(argc, argv, &usage, NULL, NULL);

    _cleanup_(config_freep) struct config *config = NULL;
    int status = command_load_config(argv[first], &config);
    if (status != EXIT_SUCCESS)
        return status;
    char text[CONFIG_MAX_TEXT];
    for (int id = 0; id < SIGNAL_COUNT; id++)
        if (config_describe_alias(config, id, text))
            puts(text);
    puts("The configuration is valid.");
    return EXIT_SUCCESS;
}
