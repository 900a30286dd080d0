/* The ways in which an event is written, as pure functions of text. */
#pragma once

#include "base/problem.h"

#define EVENT_MAX_TEXT 255
#define EVENT_MAX_TERMS 16
#define EVENT_CONFIG_WORDS 3 /* config, config1 and config2 */

enum event_form {
    EVENT_TERMS,  /* cpu/event=0x48,umask=1/u */
    EVENT_PRESET, /* PAPI_L3_LDM:u */
    EVENT_NAMED,  /* L1D_PEND_MISS:PENDING:c=6 */
};

struct event_modifiers {
    bool exclude_user, exclude_kernel;
    unsigned counter_mask;
};

struct event_spec {
    enum event_form form;
    char pmu[64]; /* EVENT_TERMS: a name or a glob */
    /* The terms between the slashes; the preset's name, in upper case; or the whole of a name. */
    char text[EVENT_MAX_TEXT + 1];
    struct event_modifiers modifiers; /* a named event's stay in `text` */
};

enum term_kind {
    TERM_BARE, /* a named event, or a flag */
    TERM_NUMBER,
    TERM_BLANK, /* "core=?" in sysfs, for the user to fill in */
};

struct event_terms {
    struct event_term {
        char name[64];
        enum term_kind kind;
        uint64_t value; /* 1 if bare */
    } at[EVENT_MAX_TERMS];
    size_t n;
};

/* These give -EINVAL, and say what is wrong. */
int event_spec_parse(const char *text, struct event_spec *ret, struct problem *problem);
int event_terms_parse(const char *text, struct event_terms *ret, struct problem *problem);
/* Any of u, k and c=N (or cmask=N), with or without colons between them. */
int event_modifiers_parse(const char *text, struct event_modifiers *ret, struct problem *problem);

/* Puts `value` in the bits that a sysfs format such as "config:0-7,32-35" names.
 * -ERANGE if it does not fit; -EINVAL if the format is not understood. */
int event_format_apply(const char *format, uint64_t value, uint64_t config[EVENT_CONFIG_WORDS]);
