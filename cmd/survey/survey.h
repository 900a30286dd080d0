/* A host, real or imagined, with the plan that a configuration gives on it. */
#pragma once

#include "collector/perf/plan/plan.h"

struct survey {
    struct kernel *kernel;
    const struct config *config;
    struct catalog *catalog;
    struct host *host;
    struct plan *plan;
};

/* Completes a survey whose first two fields are set. `cpu` is NULL for this host, or else as
 * cpu_name_imagine() takes it. */
int survey_take(struct survey *survey, const char *cpu, struct problem *problem);
void survey_done(struct survey *survey);
