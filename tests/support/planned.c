#include "tests/support/planned.h"

#include <stdio.h>

#include "tests/support/rig.h"
#include "tests/support/unit.h"

void planned_done(struct planned *p) {
    survey_done(&p->survey);
    config_free(p->config);
    assert_int_equal(sim_open_descriptors(p->sim), 0);
    sim_free(p->sim);
}

void planned_make(struct planned *p, const struct plan_limits *limits, const char *format, ...) {
    char yaml[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(yaml, sizeof(yaml), format, args);
    va_end(args);

    struct survey *s = &p->survey;
    struct problem problem;
    config_free(p->config);
    s->config = p->config = rig_parse(yaml);
    s->kernel = sim_kernel(p->sim);
    int r = s->host ? 0 : survey_take(s, NULL, &problem);
    plan_free(TAKE_PTR(s->plan));
    if (r < 0 || plan_build(s->kernel, s->host, s->catalog, s->config, limits, &s->plan, &problem))
        fail_msg("%s", problem.text);
    p->plan = s->plan;
}

size_t planned_index(const struct planned *p, const char *signal) {
    for (size_t i = 0; i < p->plan->n_signals; i++)
        if (strcmp(p->plan->signals[i].name, signal) == 0)
            return i;
    fail_msg("the plan lacks %s", signal);
    return 0;
}

const struct formula *planned_source(const struct planned *p, const char *signal) {
    return &p->plan->core_types[0].formulas[planned_index(p, signal)];
}

const struct plan_event *planned_event(const struct group_set *set, size_t signal) {
    const struct formula *formula = &set->formulas[signal];
    if (formula->group < 0)
        fail_msg("it is not counted: %s", formula->reason);
    return &set->groups[formula->group].events[formula->terms[0].event];
}
