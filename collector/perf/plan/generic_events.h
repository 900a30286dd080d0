/* The names that perf has on every CPU: the kernel's generic and software events, and raw codes. */
#pragma once

#include "collector/perf/plan/plan_types.h"

/* Fills the type and config of `event`, for a name in any case. -ENOENT if it is none of them, and
 * -EINVAL, described in `problem`, if perf would count something else than the name says. */
int generic_event_find(const char *name, struct plan_event *event, struct problem *problem);
