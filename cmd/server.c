#include <errno.h>
#include <stdlib.h>

#include "cmd/commands.h"
#include "cmd/daemon/server_process.h"
#include "cmd/options.h"

int command_server(int argc, char **argv) {
    static const struct usage usage = {SERVER_COMMAND, "The daemon's own server process."};
    bool needs_web_config = false;
    const struct flag flags[] = {
        {SERVER_FLAG_WEB_CONFIG, NULL, "Answer nobody before it has come",
         .given = &needs_web_config},
        {0},
    };
    int status;
    if (options_parse(argc, argv, &usage, flags, NULL, &status) < 0)
        return status;
    int r = server_process_main(needs_web_config);
    if (r == -ENOTSOCK)
        return EXIT_USAGE;
    return r < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
