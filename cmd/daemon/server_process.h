/* Both ends of starting the server. It is this program executed afresh, so that it inherits none
 * of the sampler's memory, and only its two sockets, standard error and the count of dropped log
 * lines. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* The subcommand and the flag by which the new process knows its job. Not for users. */
#define SERVER_COMMAND "internal-server"
#define SERVER_FLAG_WEB_CONFIG "await-web-config"

/* Returns the child's PID. It sends one byte on `channel` once it has given up its privileges. */
pid_t server_process_spawn(int listener, int channel, int log_drops, bool needs_web_config);

/* What the child runs. Logs its failure; -ENOTSOCK if server_process_spawn() did not start it. */
int server_process_main(bool needs_web_config);
