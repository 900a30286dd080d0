/* A plan for a simulated machine, with nothing opened. */
#pragma once

#include "cmd/survey/survey.h"
#include "tests/sim/sim.h"

struct planned {
    struct sim *sim;
    struct config *config;
    struct survey survey;
    const struct plan *plan;
};

void planned_done(struct planned *p);

#define PLANNED(p, ...)                                                                            \
    _cleanup_(planned_done) struct planned p = {sim_new(&(struct sim_machine){__VA_ARGS__})}

/* Plans, or plans again, for a configuration in YAML. The machine is read the first time only. */
void planned_make(struct planned *p, const struct plan_limits *limits, const char *format, ...)
    PRINTF_LIKE(3);

/* The index of a signal that the plan must have, by its exported name. */
size_t planned_index(const struct planned *p, const char *signal);
/* On the first kind of core. */
const struct formula *planned_source(const struct planned *p, const char *signal);

/* The first event of a signal that `site` must count. */
const struct plan_event *planned_event(const struct group_set *set, size_t signal);

#define assert_says(text, part)                                                                    \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" does not say \"%s\"", text, part);                                    \
    } while (0)
