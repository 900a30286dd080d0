/* The text of `memstall doctor`: what this host can count, what is in the way, and the remedy. */
#pragma once

#include "cmd/survey/survey.h"

/* Tries each thing that the daemon needs, and then the sampler itself for a moment. Returns whether
 * the daemon would start. */
bool doctor_examine(const struct survey *survey, struct buffer *b);

/* For the parts of the examination. */

enum finding {
    FINDING_OK,
    FINDING_NOTE,    /* worth knowing; nothing is lost */
    FINDING_WARNING, /* the daemon runs, with less than it could have */
    FINDING_FAILURE, /* the daemon does not start */
};

void doctor_say(struct buffer *b, enum finding finding, const char *subject, const char *format,
                ...) PRINTF_LIKE(4);

void doctor_examine_cpus(const struct survey *survey, struct buffer *b);

/* Opens a counter on each CPU of the plan. Returns whether the sampler is worth trying. */
bool doctor_examine_permission(const struct survey *survey, struct buffer *b);

/* Lists the signals by status: as the sampler finds them if `may_count`, else as planned. Returns
 * whether the sampler started. */
bool doctor_try_signals(const struct survey *survey, bool may_count, struct buffer *b);
