/* The subcommands. Each takes the arguments from its own name on, and returns the exit status. */
#pragma once

enum {
    EXIT_USAGE = 2, /* bad usage or configuration; EXIT_SUCCESS and EXIT_FAILURE are the others */
};

int command_run(int argc, char **argv);
int command_check_config(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_events(int argc, char **argv);
int command_verify(int argc, char **argv);
int command_top(int argc, char **argv);

/* Not for users: the daemon starts its server process with it. */
int command_server(int argc, char **argv);
