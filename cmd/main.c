#include "base/text.h"
#include "cmd/commands.h"
#include "cmd/daemon/supervisor.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", command_run},       {"check-config", command_check_config},
    {"doctor", command_doctor}, {"events", command_events},
    {"verify", command_verify}, {"top", command_top},
};

int main(int argc, char **argv) {
    if (argc < 2 || argv[1][0] == '-')
        return command_run(argc, argv);
    if (strcmp(argv[1], SERVER_COMMAND) == 0)
        return command_server(argc - 1, argv + 1);

    const char *names[ARRAY_SIZE(commands)];
    for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
        names[i] = commands[i].name;
    }
    return command_fail(EXIT_USAGE, "unknown command \"%s\"; %s--help lists them", argv[1],
                        text_guess(argv[1], names, ARRAY_SIZE(names)).text);
}
