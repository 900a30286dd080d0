/* Resolves many custom events in one process, one to a line of standard input:
 *
 *     resolve_events CONFIG CPU        for the CPU that `memstall events --cpu` would imagine
 *     resolve_events CONFIG PROC SYS   for the machine in those folders
 *
 * It prints a line for each event and core type, with tabs between the fields: the core's PMU, then
 * "refused" and the reason, or "counted", the event's PMU, its type, config and config1, the modes
 * that it counts in, and the counters that its table allows. */
#include <inttypes.h>

#include "cmd/survey/survey.h"
#include "collector/perf/plan/resolve.h"

static int print_event(const struct resolver *resolver, const char *text) {
    _cleanup_(resolution_done) struct resolution res = {0};
    int r = resolve_signal(resolver, -1, text, &res);
    const struct plan_event *e = &res.terms[0].event;
    printf("%s\t", resolver->type->pmu ? resolver->type->pmu->name : "");
    if (res.formula.status != STATUS_COUNTING)
        printf("refused\t%s\n", res.formula.reason);
    else
        printf("counted\t%s\t%" PRIu32 "\t%#" PRIx64 "\t%#" PRIx64 "\t%s%s\t%#" PRIx32 "\n",
               res.n_instances ? res.instances[0].pmu->name : res.pmu, e->type, e->config,
               e->config1, e->exclude_user ? "" : "u", e->exclude_kernel ? "" : "k", e->counters);
    return r;
}

static int print_events(const struct survey *survey) {
    struct resolver resolvers[HOST_MAX_CORE_TYPES];
    size_t n = survey->host->n_core_types;
    int r = 0;
    for (size_t i = 0; r >= 0 && i < n; i++) {
        r = resolver_init(&resolvers[i], survey->kernel, survey->host, survey->catalog, i);
        resolvers[i].tables = survey->config->event_tables;
    }
    for (char line[1024]; r >= 0 && fgets(line, sizeof(line), stdin);)
        for (size_t i = 0; r >= 0 && i < n; i++)
            r = print_event(&resolvers[i], text_trim(line));
    return r;
}

int main(int argc, char **argv) {
    _cleanup_(config_freep) struct config *config = NULL;
    _cleanup_(survey_done) struct survey survey = {0};
    struct problem problem = {"usage: resolve_events CONFIG CPU, or CONFIG PROC SYS"};
    int r = argc == 3 || argc == 4 ? config_load(argv[1], &config, &problem) : -EINVAL;
    if (r >= 0)
        r = argc == 4 ? kernel_new(argv[2], argv[3], &survey.kernel)
                      : kernel_new("/proc", "/sys", &survey.kernel);
    survey.config = config;
    if (r >= 0)
        r = survey_take(&survey, argc == 3 ? argv[2] : NULL, &problem);
    if (r >= 0 && (r = print_events(&survey)) < 0)
        problem_set(&problem, r, "%s", strerror(-r));
    if (r < 0)
        fprintf(stderr, "%s\n", problem.text);
    kernel_free(survey.kernel);
    return r < 0;
}
