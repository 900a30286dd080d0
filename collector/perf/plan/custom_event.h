/* A custom signal's event while it is being resolved, and the steps that all its forms share. Those
 * give -EINVAL, described in `problem`, if the event cannot be counted here. */
#pragma once

#include "collector/perf/plan/event_modifiers.h"
#include "collector/perf/plan/resolution.h"

#define CUSTOM_NOTE "As configured."

struct custom_event {
    const struct resolver *resolver;
    const char *text; /* as the user wrote it */
    struct resolution *res;
    struct problem problem;
    bool is_signal;      /* the events are those of a built-in signal or a preset */
    bool needs_response; /* it is an offcore event that leaves offcore_rsp to the user */
};

/* Empties the resolution, at the start or for another try. */
void custom_event_reset(struct custom_event *c);

/* Makes the resolution one event, under the name that the user wrote, for the caller to encode. */
struct plan_event *custom_event_only(struct custom_event *c);

/* Encodes `terms` for each instance of the uncore PMUs that the pattern `pmu` matches. */
int custom_event_on_uncore(struct custom_event *c, const char *pmu, const char *terms);

/* Takes an event that has perf_event_attr's numbers to the PMU of its type. */
int custom_event_place(struct custom_event *c);

/* Replaces fields of the one event, which must be a native one of the core's PMU. */
int custom_event_amend(struct custom_event *c, const struct event_terms *terms);

int custom_event_modify(struct custom_event *c, const struct event_modifiers *modifiers);

/* The last step: refuses what would open, but count nothing. */
int custom_event_check(struct custom_event *c);

/* The kernel module that has the uncore PMU `pmu`; NULL if it is no uncore PMU that we know. */
const char *custom_event_uncore_module(const char *pmu);
