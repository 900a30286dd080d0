/* The ways in which an event is written, as pure functions of text. */
#pragma once

#include "collector/perf/plan/event_modifiers.h"

enum event_form {
    EVENT_TERMS,  /* cpu/event=0x48,umask=1/u */
    EVENT_PRESET, /* PAPI_L3_LDM:u */
    EVENT_NAMED,  /* L1D_PEND_MISS:PENDING:c=6 */
};

struct event_spec {
    enum event_form form;
    /* EVENT_TERMS: a PMU's name or a glob; or an event's name, as in cycles/period=1000/. */
    char pmu[EVENT_MAX_NAME + 1];
    /* The terms between the slashes; the preset's name, in upper case; or the whole of a name. */
    char text[EVENT_MAX_TEXT + 1];
    struct event_terms terms;
    struct event_modifiers modifiers; /* a named event's stay in `text` */
};

/* Gives -EINVAL, and says what is wrong. */
int event_spec_parse(const char *text, struct event_spec *ret, struct problem *problem);

/* Whether `name` can only be that of a core's PMU. */
bool event_names_core_pmu(const char *name);
