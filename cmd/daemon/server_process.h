/* Starting the server. It is this program executed afresh, so that it inherits none of the
 * sampler's memory. cmd/server.c is what it runs. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* The subcommand and the flag by which the new process knows its job. Not for users. */
#define SERVER_COMMAND "internal-server"
#define SERVER_FLAG_WEB_CONFIG "await-web-config"

/* The descriptors that it gets, besides standard error. */
enum {
    LISTENER_FD = 3,
    CHANNEL_FD,
    LOG_DROPS_FD,
    FIRST_UNUSED_FD,
};

/* Returns the child's PID. It sends one byte on `channel` once it has given up its privileges. */
pid_t server_process_spawn(int listener, int channel, int log_drops, bool needs_web_config);
