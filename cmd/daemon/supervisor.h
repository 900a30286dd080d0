/* Keeps a server process running and up to date. The listening socket stays open here, so
 * connections wait through a restart instead of being refused. */
#pragma once

#include <systemd/sd-event.h>

#include "collector/metrics/table.h"

/* The subcommand and the flag by which a server process runs cmd/server.c. Not for users. */
#define SERVER_COMMAND "internal-server"
#define SERVER_FLAG_WEB_CONFIG "await-web-config"

/* The descriptors that it gets, besides standard error. */
enum {
    LISTENER_FD = 3,
    CHANNEL_FD,
    LOG_DROPS_FD,
    FIRST_UNUSED_FD,
};

struct supervisor;

struct supervisor_options {
    int listener;           /* borrowed */
    int log_drops;          /* from log_drops_create() */
    const char *web_config; /* or NULL */
    /* Asks for supervisor_publish(): the server is new, or was behind. */
    void (*on_sample_wanted)(void *context);
    void *context;
};

/* SIGCHLD must be blocked. If the first server never comes up, the loop ends with -ECHILD. */
int supervisor_new(sd_event *event, const struct supervisor_options *options,
                   struct supervisor **ret);

/* Stops the server and waits for it. */
void supervisor_free(struct supervisor *supervisor);
DEFINE_CLEANUP(struct supervisor *, supervisor_free)

/* Says whether a server took the sample. If none did, or it is NULL for lack of memory, it will
 * be asked for again. */
bool supervisor_publish(struct supervisor *supervisor, const struct metrics *sample,
                        uint64_t interval_ns);

/* Replaces the server with one on `listener`. */
void supervisor_restart(struct supervisor *supervisor, int listener);
