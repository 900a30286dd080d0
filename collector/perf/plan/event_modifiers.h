/* What follows an event: the modifiers of perf, of libpfm4, and of Intel's metric formulas. */
#pragma once

#include "collector/perf/plan/event_terms.h"

struct event_modifiers {
    bool exclude_user, exclude_kernel;
    bool has_lone_e;          /* which is "edge" to libpfm4, and "exclusive" to perf */
    struct event_terms terms; /* for an x86 core's PMU: cmask, edge, inv and so on */
};

/* `text` is as in ":u:c=6" or "upp". Those that only affect sampling are ignored. It gives -EINVAL
 * if `text` is not modifiers, and -EOPNOTSUPP if it is, but they cannot be applied. */
int event_modifiers_parse(const char *text, struct event_modifiers *ret, struct problem *problem);
