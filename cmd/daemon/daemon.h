/* The sampler process: runs the collector on its timer, sends each sample to the server, and
 * handles SIGHUP, SIGUSR1, SIGUSR2, SIGINT and SIGTERM. */
#pragma once

#include <stdbool.h>

#include "base/problem.h"
#include "collector/kernel/kernel.h"
#include "config/config.h"

/* The strings may be NULL. */
struct daemon_options {
    const char *config_file;
    const char *listen_address; /* overrides the file's */
    const char *web_config_file;
    bool needs_systemd_socket;
};

/* Blocks SIGHUP and the others that daemon_run() handles, so that an early one waits for it. */
void daemon_block_signals(void);

/* Reads and checks both configuration files, as a reload does. */
int daemon_load_config(const struct daemon_options *options, struct config **ret,
                       struct problem *problem);

/* Takes over `config`, and runs until told to stop. Logs why if it fails. */
int daemon_run(struct kernel *kernel, const struct daemon_options *options, struct config *config);
