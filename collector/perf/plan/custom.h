/* A custom event while it is being resolved. Private to this folder. */
#pragma once

#include "collector/perf/plan/resolve.h"

#define CUSTOM_NOTE "As configured."

struct custom {
    const struct resolver *resolver;
    const char *text;
    struct event_spec spec;
    struct resolution *res;
    struct problem problem; /* why the event is unsupported, with -EINVAL */
};

/* Makes the resolution one event, under the name that the user wrote, for the caller to encode. */
struct plan_event *custom_only_event(struct custom *c);

/* The second is for the events of one of our signals, or of a preset. */
int custom_apply_modifiers(struct custom *c, const struct event_modifiers *modifiers);
int custom_modify_signal(struct custom *c, const struct event_modifiers *modifiers);

int custom_resolve_on_shared(struct custom *c, const char *pmu, const char *terms);
int custom_resolve_named(struct custom *c);
