/* perf's terms, such as event=0x48,umask=1, as pure functions of text. */
#pragma once

#include "base/problem.h"

#define EVENT_MAX_TEXT 255
#define EVENT_MAX_NAME 127
#define EVENT_MAX_TERMS 16
#define EVENT_CONFIG_WORDS 3 /* config, config1 and config2 */
#define EVENT_WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

enum term_kind {
    TERM_BARE, /* a named event, or a flag */
    TERM_NUMBER,
    TERM_BLANK, /* "core=?" in sysfs, for the user to fill in */
};

struct event_terms {
    struct event_term {
        char name[EVENT_MAX_NAME + 1];
        enum term_kind kind;
        uint64_t value; /* 1 if bare */
    } at[EVENT_MAX_TERMS];
    size_t n;
};

/* Leaves out the terms that label or sample an event and change no count, which may leave none.
 * This and the next give -EINVAL, and say what is wrong. */
int event_terms_parse(const char *text, struct event_terms *ret, struct problem *problem);

/* Adds `term`, or replaces the one of that name. */
int event_terms_set(struct event_terms *terms, const struct event_term *term,
                    struct problem *problem);

/* NULL if there is none. */
const struct event_term *event_terms_find(const struct event_terms *terms, const char *name);

/* As in perf, a leading zero does not mean octal. Returns the number's end, or NULL. */
const char *event_number_parse(const char *text, uint64_t *ret);

/* Names become paths in sysfs, so none starts with a dot. */
bool event_name_is_made_of(const char *text, const char *characters);

/* Puts `value` in the bits that a sysfs format such as "config:0-7,32-35" names.
 * -ERANGE if it does not fit; -EINVAL if the format is not understood. */
int event_format_apply(const char *format, uint64_t value, uint64_t config[EVENT_CONFIG_WORDS]);
