#include "cmd/survey/survey.h"

#include "cmd/survey/cpu_name.h"

int survey_take(struct survey *survey, const char *cpu, struct problem *problem) {
    int r = (cpu ? catalog_load : catalog_open)(&survey->catalog, problem);
    if (r >= 0)
        r = cpu ? cpu_name_imagine(survey->catalog, cpu, &survey->host, problem)
                : host_discover(survey->kernel, &survey->host, problem);
    if (r < 0)
        return r;
    return plan_build(survey->kernel, survey->host, survey->catalog, survey->config, NULL,
                      &survey->plan, problem);
}

void survey_done(struct survey *survey) {
    plan_free(survey->plan);
    host_free(survey->host);
    catalog_free(survey->catalog);
}
