#include <errno.h>
#include <locale.h>

#include "base/log.h"
#include "cmd/commands.h"
#include "cmd/options.h"
#include "cmd/top/terminal.h"
#include "cmd/top/top.h"
#include "config/config.h"
#include "config/duration.h"

static int choose(const char *view, const char *interval, struct top_options *options,
                  struct problem *problem) {
    uint64_t ns;
    if (duration_parse(interval, &ns) < 0 || ns < 100 * NS_PER_MS || ns > 3600 * NS_PER_S)
        return problem_set(problem, -EINVAL,
                           "--interval: \"%s\" is not a duration from 100ms to 1h", interval);
    options->interval_us = ns / NS_PER_US;
    options->view = -1;
    for (int i = 0; view && i < VIEW_COUNT; i++)
        if (strcasecmp(view_definitions[i].name, view) == 0)
            options->view = i;
    if (view && options->view < 0)
        return problem_set(problem, -EINVAL,
                           "--view: \"%s\" is not workloads, cgroups, cpus, sockets or caches",
                           view);
    return 0;
}

int command_top(int argc, char **argv) {
    static const struct usage usage = {
        "top [FLAGS]", "Shows a running daemon's rates and ratios in a live, sortable table."};
    struct client_options where = {.url = "http://" CONFIG_DEFAULT_LISTEN};
    struct top_options options = {0};
    const char *view = NULL, *interval = "2s";
    bool once = false;
    const struct flag flags[] = {
        {"url", "URL", "The daemon (http://" CONFIG_DEFAULT_LISTEN ")", .text = &where.url},
        {"once", NULL, "Print one table with plain numbers, and exit", .given = &once},
        {"view", "VIEW", "workloads, cgroups, cpus, sockets or caches", .text = &view},
        {"sort", "COLUMN", "A column's title, such as l3_mpki, or name", .text = &options.sort},
        {"interval", "DURATION", "The time that a table covers (2s)", .text = &interval},
        {"user", "NAME", "For basic authentication", .text = &where.user},
        {"password-file", "FILE", "Holds that user's password", .text = &where.password_file},
        {"ca-file", "FILE", "The CAs to trust instead of the system's", .text = &where.ca_file},
        {"cert-file", "FILE", "A client certificate", .text = &where.cert_file},
        {"key-file", "FILE", "Its key", .text = &where.key_file},
        {0},
    };
    options_parse(argc, argv, &usage, flags, NULL);

    _cleanup_(client_freep) struct client *client = NULL;
    struct problem problem;
    int r = choose(view, interval, &options, &problem);
    if (r >= 0)
        r = client_new(&where, &client, &problem);
    if (r < 0) {
        log_error("%s", problem.text);
        return r == -ELIBACC ? EXIT_FAILURE : EXIT_USAGE;
    }
    setlocale(LC_CTYPE, "C.UTF-8"); /* for the width of names, which are UTF-8 in any locale */
    r = once || !terminal_is_usable() ? top_once(client, &options, &problem)
                                      : top_live(client, &options, &problem);
    if (r == 0)
        return EXIT_SUCCESS;
    log_error("%s", problem.text);
    return r == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}
