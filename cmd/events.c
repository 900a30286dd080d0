#include "cmd/events/events.h"

#include "base/log.h"
#include "cmd/options.h"
#include "collector/perf/plan/libpfm.h"

struct events_request {
    const char *cpu, *pattern;
    bool json, native;
};

static int print_events(const struct events_request *request, const struct survey *survey) {
    _cleanup_(buffer_done) struct buffer text = {0};
    struct problem problem;
    if (request->native && libpfm_load(&problem) < 0)
        log_warning("libpfm4's events are left out: %s", problem.text);
    int r = request->native ? events_format_native(survey, request->pattern, request->json, &text)
            : request->json ? events_format_json(survey, &text)
                            : events_format_table(survey, &text);
    if (r < 0)
        return command_fail(EXIT_FAILURE, "cannot list the events: %s", strerror(-r));
    if (request->native && r == 0 && !request->json)
        return command_fail(EXIT_FAILURE, "no event of this CPU matches \"%s\"",
                            request->pattern ?: "*");
    return command_print(&text);
}

int command_events(int argc, char **argv) {
    static const struct usage usage = {
        "events [--cpu ID] [--json] [--native [PATTERN]]",
        "Shows the events behind each signal, and the groups in which the configured ones would\n"
        "be counted. It opens no counter and needs no privileges.",
        0, 1};
    struct events_request request = {0};
    _cleanup_(command_host_done) struct command_host host = {0};
    const struct flag flags[] = {
        {"cpu", "ID", "Another CPU: milan, amdzen4, GenuineIntel-6-55-4 or a MIDR",
         .text = &request.cpu},
        {"json", NULL, "Print JSON, which also has every note and encoding",
         .given = &request.json},
        {"native", NULL, "List the events that custom signals can name, or those like PATTERN",
         .given = &request.native},
        {0},
    };
    int first = options_parse(argc, argv, &usage, flags, &host);
    request.pattern = argv[first];
    if (request.pattern && !request.native)
        return command_fail(EXIT_USAGE,
                            "a pattern needs --native, as in: memstall events --native %s",
                            request.pattern);
    int status = command_host_open(&host);
    if (status != EXIT_SUCCESS)
        return status;
    struct problem problem;
    _cleanup_(survey_done) struct survey survey = {host.kernel, host.config};
    int r = survey_take(&survey, request.cpu, &problem);
    if (r < 0)
        return command_fail(r == -EDOM ? EXIT_USAGE : EXIT_FAILURE, "%s", problem.text);
    return print_events(&request, &survey);
}
